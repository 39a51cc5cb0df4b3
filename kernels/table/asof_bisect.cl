// For sides too short to pay for an index, a GPU bisects the right rows.
#include <table/asof.h>

// `order` has the right rows by code and then by time, or is null if they are so already. `codes`
// are in that order.
kernel void bisect_rows(const global uint* left_codes, const global void* left_times, ulong count,
                        const global uint* codes, const global uint* order,
                        const global void* right_times, uint rights, uint later, uint exact,
                        global uint* found) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const uint code = CODE(left_codes, i);
  const ulong word = word_at(left_times, i, FIXED_TYPE);
  uint first = 0;
  for (uint end = rights; first < end;) {
    const uint middle = first + (end - first) / 2;
    const ulong other = word_at(right_times, order ? order[middle] : middle, FIXED_TYPE);
    const bool before = other < word || (other == word && later != exact);
    if (CODE(codes, middle) == code ? before : CODE(codes, middle) < code) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  const uint place = later ? first : first - 1;
  found[i] = place >= rights ? COPSE_NPOS : order ? order[place] : place;
}

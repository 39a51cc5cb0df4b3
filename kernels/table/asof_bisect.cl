// For sides too short to pay for an index, a GPU bisects the timeline of the right rows.
#include <table/timeline.h>

kernel void bisect_rows(const global uint* left_codes, const global void* left_times, ulong count,
                        const global uint* starts, const global uint* rows,
                        const global ulong* times, uint later, uint exact, global uint* found) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const uint code = CODE(left_codes, i);
  const uint start = code == COPSE_NPOS ? 0 : starts[code];
  const uint end = code == COPSE_NPOS ? 0 : starts[code + 1];
  const uint place =
      first_place_from(times, start, end, word_at(left_times, i, FIXED_TYPE), later != exact) -
      (later ? 0 : 1);
  found[i] = place >= start && place < end ? ROW_AT(rows, place) : COPSE_NPOS;
}

// The last step of an as-of join, on times of FIXED_TYPE.
#include <table/distances.h>
#include <table/timeline.h>

// Takes the nearer of the rows that the searches found, if it will do. Either column may be null.
kernel void choose_rows(const global uint* left_codes, const global void* left_times, ulong count,
                        const global uint* right_codes, const global void* right_times,
                        const global uint* earlier, const global uint* later, uint exact,
                        ulong tolerance, global uint* rows) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const ulong word = word_at(left_times, i, FIXED_TYPE);
  const uint code = CODE(left_codes, i);
  uint best = COPSE_NPOS;
  ulong nearest = tolerance;
  // The earlier row comes last, and so wins a tie.
  ROLLED for (uint side = 0; side < 2; ++side) {
    const global uint* found = side == 0 ? later : earlier;
    const uint row = found ? found[i] : COPSE_NPOS;
    if (row == COPSE_NPOS || code == COPSE_NPOS || CODE(right_codes, row) != code) {
      continue;
    }
    const ulong other = word_at(right_times, row, FIXED_TYPE);
    const ulong apart = distance_between(word, other, FIXED_TYPE);
    if (apart <= nearest && (exact || other != word) &&
        !is_nan_word(max(word, other), FIXED_TYPE)) {
      best = row;
      nearest = apart;
    }
  }
  rows[i] = best;
}

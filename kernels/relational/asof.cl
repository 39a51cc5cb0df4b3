// As-of joins by searches among (code, time).
#include <algorithms/operations.h>
#include <relational/asof.h>

// A key is one 64-bit word, or if `wide` a pair. A `step` of -1 or 1 skips equal times; where it
// cannot, at the ends of the type, `choose_rows` drops them.
kernel void form_keys(const global uint* codes, const global void* times, ulong count, uint type,
                      int step, uint wide, global ulong* keys) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const ulong word = word_at(times, i, type);
  const ulong end = step < 0 ? 0 : 2 * sign_bit(type) - 1;
  const ulong stepped = word == end ? word : word + step;
  if (wide) {
    ((global ulong2*)keys)[i] = (ulong2)(CODE(codes, i), stepped);
  } else {
    keys[i] = (ulong)CODE(codes, i) << 32 | stepped;
  }
}

// As an integer, or as the bits of a float, which have the same order.
COPSE_FUNCTION ulong distance_between(ulong a, ulong b, uint type) {
  if (!is_float(type) || a == b) {
    return abs_diff(a, b);
  }
  return sum_of(copse_decode_half(max(a, b), type),
                copse_decode_half(min(a, b), type) ^ sign_bit(type), type);
}

// Takes the nearer of the rows that the searches found, if it will do. Either column may be null.
kernel void choose_rows(const global uint* left_codes, const global void* left_times, ulong count,
                        const global uint* right_codes, const global void* right_times, uint type,
                        const global uint* earlier, const global uint* later, uint exact,
                        ulong tolerance, global uint* rows) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const ulong not_a_number = copse_encode_half(nan_of(type), type);
  const ulong word = word_at(left_times, i, type);
  uint best = COPSE_NPOS;
  ulong nearest = tolerance;
  // The earlier row comes last, and so wins a tie.
  COPSE_UNROLL for (uint side = 0; side < 2; ++side) {
    const global uint* found = side == 0 ? later : earlier;
    const uint row = found ? found[i] : COPSE_NPOS;
    if (row == COPSE_NPOS || CODE(right_codes, row) != CODE(left_codes, i)) {
      continue;
    }
    const ulong other = word_at(right_times, row, type);
    const ulong apart = distance_between(word, other, type);
    if (apart <= nearest && (exact || other != word) &&
        !(is_float(type) && max(word, other) == not_a_number)) {
      best = row;
      nearest = apart;
    }
  }
  rows[i] = best;
}

// How far apart two times are, given the words that they are encoded in.
#ifndef COPSE_DISTANCES_H
#define COPSE_DISTANCES_H

#include <algorithms/operations.h>

// As an integer, or as the bits of a float, which have the same order.
COPSE_FUNCTION ulong distance_between(ulong a, ulong b, uint type) {
  if (!is_float(type) || a == b) {
    return abs_diff(a, b);
  }
  return sum_of(copse_decode_half(max(a, b), type),
                copse_decode_half(min(a, b), type) ^ sign_bit(type), type);
}

COPSE_FUNCTION bool is_nan_word(ulong word, uint type) {
  return is_float(type) && word == copse_encode_half(nan_of(type), type);
}

#endif

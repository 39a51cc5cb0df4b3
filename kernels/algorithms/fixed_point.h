// Floats as 128-bit integers, whose sum is the same in any order and needs no `double`.
//
// The scale is that of the `lead`, the largest exponent among the floats. One with that exponent
// has its first bit at POINT, which leaves 35 bits below a double and room for 2^39 of them. If the
// lead is that of the infinities, the halves count those of each sign; a NaN counts as both.
#ifndef COPSE_FIXED_POINT_H
#define COPSE_FIXED_POINT_H

#include <column/numbers.h>

#define POINT 87
// The lead of doubles at which a fixed-point number is an integer.
#define WHOLE_LEAD (1023U + POINT)

typedef copse_word_128 fixed;

COPSE_FUNCTION fixed fixed_of(ulong low, ulong high) {
  const fixed both = {low, high};
  return both;
}

COPSE_FUNCTION ulong sign_of(ulong number) { return (ulong)((long)number >> 63); }

COPSE_FUNCTION fixed negated(fixed a) { return copse_minus_128(fixed_of(0, 0), a); }

// By any number of bits; to the right if it is negative.
COPSE_FUNCTION fixed shifted(fixed a, int by) {
  if (by >= 128 || by <= -128) {
    return fixed_of(0, 0);
  }
  if (by >= 0) {
    return by >= 64 ? fixed_of(0, a.low << (by - 64))
                    : fixed_of(a.low << by, a.high << by | a.low >> 1 >> (63 - by));
  }
  return by <= -64 ? fixed_of(a.high >> (-by - 64), 0)
                   : fixed_of(a.low >> -by | a.high << (64 + by), a.high >> -by);
}

// Denormals have the scale of the exponent 1.
COPSE_FUNCTION uint lead_of(ulong number, uint type) {
  return max((uint)((number & (sign_bit(type) - 1)) >> mantissa_bits(type)), 1U);
}

COPSE_FUNCTION bool is_boundless(uint lead, uint type) {
  return lead == lead_of(infinity_of(type), type);
}

COPSE_FUNCTION fixed to_fixed(ulong number, uint type, uint lead) {
  const bool negative = (number & sign_bit(type)) != 0;
  const uint own = lead_of(number, type);
  if (is_boundless(lead, type)) {
    const bool both = is_nan(number, type);
    return fixed_of(own == lead && (both || !negative), own == lead && (both || negative));
  }
  const ulong mantissa =
      (number & (sign_bit(type) - 1)) - ((ulong)(own - 1) << mantissa_bits(type));
  const fixed size =
      shifted(fixed_of(mantissa, 0), POINT - (int)(mantissa_bits(type) + lead - own));
  return negative ? negated(size) : size;
}

// The quotient, at a `lead` that is lowered to give it more bits than a float has. Its last bit is
// set if there is a remainder, so that it rounds as the exact one does. The count is below 2^48.
COPSE_FUNCTION fixed divided(fixed sum, ulong count, uint* lead) {
  const bool negative = (long)sum.high < 0;
  fixed size = negative ? negated(sum) : sum;
  const uint room = 127 - copse_width_128(size);
  size = shifted(size, (int)room);
  *lead -= room;
  ulong rest = size.high % count;
  size.high /= count;
  ROLLED for (uint digit = 0; digit < 4; ++digit, rest %= count) {
    rest = rest << 16 | size.low >> 48;
    size.low = size.low << 16 | rest / count;
  }
  size.low |= rest != 0;
  return negative ? negated(size) : size;
}

// The nearest float, and the even one of two. The lead may have wrapped below zero.
COPSE_FUNCTION ulong from_fixed(fixed sum, uint type, uint lead) {
  if (sum.low == 0 && sum.high == 0) {
    return 0;
  }
  if (is_boundless(lead, type)) {
    return sum.high == 0  ? infinity_of(type)
           : sum.low == 0 ? infinity_of(type) | sign_bit(type)
                          : nan_of(type);
  }
  const bool negative = (long)sum.high < 0;
  const fixed size = negative ? negated(sum) : sum;
  const int exponent = max((int)(lead + copse_width_128(size)) - 1 - POINT, 1);
  const int dropped = POINT - (int)mantissa_bits(type) + exponent - (int)lead;
  ulong mantissa = shifted(size, -dropped).low;
  const fixed rest = shifted(size, 128 - dropped);
  const bool beyond_half = rest.high << 1 != 0 || rest.low != 0;
  mantissa += (long)rest.high < 0 && (beyond_half || mantissa % 2 != 0) ? 1 : 0;
  // The mantissa's first bit, and a carry out of it, go to the exponent.
  const ulong magnitude = ((ulong)(exponent - 1) << mantissa_bits(type)) + mantissa;
  return min(magnitude, infinity_of(type)) | (negative ? sign_bit(type) : 0);
}

#endif

// From exact sums to the numbers that users get.
#ifndef COPSE_EXACT_SUMS_H
#define COPSE_EXACT_SUMS_H

#include <algorithms/fixed_point.h>
#include <algorithms/limbs.h>

// Tells whether it fits: a signed total may be no less than `least`.
COPSE_FUNCTION bool add_exactly(fixed sum, uint type, long least, ulong* total) {
  sum = copse_minus_128(sum, negated(fixed_of(*total, is_signed(type) ? sign_of(*total) : 0)));
  *total = sum.low;
  return is_signed(type) ? sum.high == sign_of(sum.low) && (long)sum.low >= least : sum.high == 0;
}

// Towards zero.
COPSE_FUNCTION ulong whole_part(fixed number, uint lead) {
  const bool negative = (long)number.high < 0;
  const ulong size = shifted(negative ? negated(number) : number, (int)(lead - WHOLE_LEAD)).low;
  return negative ? 0 - size : size;
}

// Tells whether it has at most 38 digits.
COPSE_FUNCTION bool store_decimal(global ulong* decimals, ulong i, fixed value) {
  decimals[2 * i] = value.high;
  decimals[2 * i + 1] = value.low;
  const fixed ten_to_38 = fixed_of(0x098A224000000000UL, 0x4B3B4CA85A86C47AUL);
  return copse_less_128((long)value.high < 0 ? negated(value) : value, ten_to_38);
}

// The double nearest to (top * 2^128 + sum) / 10^tens / count.
RARE ulong decimal_mean(fixed sum, ulong top, int tens, ulong count) {
  const bool negative = (long)top < 0;
  if (negative) {
    top = ~top + (sum.low == 0 && sum.high == 0);
    sum = negated(sum);
  }
  uint limbs[LIMBS] = {(uint)sum.low, (uint)(sum.low >> 32), (uint)sum.high, (uint)(sum.high >> 32),
                       (uint)top,     (uint)(top >> 32)};
  const int room = 32 * LIMBS - width_of(limbs);
  scale(limbs, 2, room);
  bool lost = scale(limbs, 10, -tens);
  const int surplus = max(width_of(limbs) - 127, 0);
  lost |= scale(limbs, 2, -surplus);
  const fixed size = fixed_of(upsample(limbs[1], limbs[0]) | lost, upsample(limbs[3], limbs[2]));
  uint lead = WHOLE_LEAD + (uint)(surplus - room);
  const fixed mean = divided(negative ? negated(size) : size, count, &lead);
  return from_fixed(mean, COPSE_F64, lead);
}

#endif

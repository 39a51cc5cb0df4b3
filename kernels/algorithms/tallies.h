// A group's tally is some limbs of 32 bits, which only integer atomics change. The order of the
// rows then does not matter. What the limbs hold depends on the operation:
//   SUM:               the exact sum, the lowest limb first; for floats, at the scale of the lead
//   PRODUCT:           likewise, of the products of two columns
//   COUNT:             the number of rows, which is below 2^32
//   LEAD:              the largest exponent among the floats
//   MINIMUM, MAXIMUM:  the best merit, the highest limb first. Each limb takes a pass of its own.
#ifndef COPSE_TALLIES_H
#define COPSE_TALLIES_H

#ifndef WORDS
#define WORDS 3
#endif
#include <algorithms/long_numbers.h>
#include <algorithms/operations.h>

// These follow those of operations.h, as in copse::detail::tallied.
#define COUNT 3U
#define LEAD 4U
#define PRODUCT 5U

COPSE_FUNCTION bool keeps_best(uint operation) {
  return operation == MINIMUM || operation == MAXIMUM || operation == LEAD;
}

// As `merit_of`, from the highest of 128 bits down.
COPSE_FUNCTION fixed wide_merit_of(fixed number, uint type, uint operation) {
  if (type == WIDE_DECIMAL) {
    return fixed_of(merit_of(number.low, COPSE_U64, operation),
                    merit_of(number.high, COPSE_I64, operation));
  }
  return fixed_of(0, merit_of(number.low, type, operation) << (bits_of(type) == 64 ? 0 : 32));
}

// Writes those bits of a wide decimal with that merit which are `kept`.
COPSE_FUNCTION void store_wide_best(global ulong* decimals, ulong i, fixed merit, uint operation,
                                    ulong kept) {
  decimals[2 * i] = number_with(merit.high, COPSE_I64, operation) & kept;
  decimals[2 * i + 1] = number_with(merit.low, COPSE_U64, operation) & kept;
}

COPSE_FUNCTION uint limb_of_merit(fixed merit, uint limb) {
  return (uint)((limb < 2 ? merit.high : merit.low) >> (limb % 2 == 0 ? 32 : 0));
}

#endif

// The step of `to_neighbour` from or to a decimal. It follows convert.cl in one program.
#include <algorithms/limbs.h>

// As in convert.cpp. A wide decimal is its high half, and then its low one.
typedef struct {
  uint from;
  uint from_wide;
  uint to;
  // The new scale less the old one.
  int tens;
  // The largest magnitudes that the new type has, above zero and below it: low half, high half.
  ulong most[2][2];
} rescaling;

APART void rescale_one(ulong i, const global void* numbers, rescaling how, global ulong* highs,
                       global void* lows, global char* sides) {
  ulong low = load_number(numbers, how.from_wide ? 2 * i + 1 : i, how.from);
  ulong high = how.from_wide                          ? load_number(numbers, 2 * i, how.from)
               : is_signed(how.from) && (long)low < 0 ? ULONG_MAX
                                                      : 0;
  bool negative = (long)high < 0;
  int exponent = 0;
  if (is_float(how.from)) {
    // An infinity or a NaN has an exponent that no decimal reaches.
    negative = (low & sign_bit(how.from)) != 0 && !is_nan(low, how.from);
    low = mantissa_of(low & (sign_bit(how.from) - 1), how.from, &exponent);
  } else if (negative) {
    high = ~high + (low == 0);
    low = -low;
  }
  uint limbs[LIMBS] = {(uint)low, (uint)(low >> 32), (uint)high, (uint)(high >> 32)};

  bool lost = false;
  if (is_float(how.to)) {
    exponent = width_of(limbs) - 32 * LIMBS;
    scale(limbs, 2, -exponent);
    lost = scale(limbs, 10, how.tens);
    const int surplus = max(width_of(limbs) - 64, 0);
    lost |= scale(limbs, 2, -surplus);
    low = float_of(upsample(limbs[1], limbs[0]), exponent + surplus, how.to, &lost);
    low |= negative ? sign_bit(how.to) : 0;
  } else {
    lost = scale(limbs, 10, how.tens);
    const bool beyond = width_of(limbs) + exponent > 128;
    lost |= scale(limbs, 2, beyond ? 0 : max(exponent, -32 * LIMBS));
    low = upsample(limbs[1], limbs[0]);
    high = upsample(limbs[3], limbs[2]);
    const ulong most_low = negative ? how.most[1][0] : how.most[0][0];
    const ulong most_high = negative ? how.most[1][1] : how.most[0][1];
    if (beyond || high > most_high || (high == most_high && low > most_low)) {
      low = most_low;
      high = most_high;
      lost = true;
    }
    high = negative ? ~high + (low == 0) : high;
    low = negative ? -low : low;
  }
  if (highs) {
    highs[i] = high;
  }
  store_number(lows, i, how.to, low);
  sides[i] = !lost ? 0 : negative ? -1 : 1;
}

// `highs` are null unless the new type is a wide decimal.
kernel void rescale(const global void* numbers, ulong count, rescaling how, global ulong* highs,
                    global void* lows, global char* sides) {
  if (COPSE_ITEM < count) {
    rescale_one(COPSE_ITEM, numbers, how, highs, lows, sides);
  }
}

// Takes wide decimals apart for the scans of 64-bit integers, and joins the results; and finishes
// the sums of decimals.
//
// Both halves are signed here: a decimal is high * 2^64 + low. Such pairs have the order of their
// values, and the high half of a small value is zero, whatever its sign.
#include <algorithms/exact_sums.h>

// Those that `nulls` flag, if there are any, are zero.
kernel void split_decimals(const global ulong* decimals, const global uchar* nulls, ulong count,
                           uint wide, global ulong* highs, global ulong* lows) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const bool null = nulls && nulls[i] != 0;
    const ulong low = decimals[wide ? 2 * i + 1 : i];
    highs[i] = null || !wide ? 0 : decimals[2 * i] - sign_of(low);
    lows[i] = null ? 0 : low;
  }
}

// `overflow` may be null.
kernel void join_decimals(const global ulong* highs, const global ulong* lows, ulong count,
                          global ulong* decimals, global uint* overflow) {
  const ulong i = COPSE_ITEM;
  if (i < count && !store_decimal(decimals, i, fixed_of(lows[i], highs[i] + sign_of(lows[i]))) &&
      overflow) {
    atomic_max(overflow, 1);
  }
}

// Adds to each high half what the running sum of the low ones loses at its row by wrapping.
kernel void carry_to_highs(const global long* low_sums, ulong count, global ulong* highs) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const long low = (long)((ulong)low_sums[i + 1] - (ulong)low_sums[i]);
    highs[i] += (ulong)((long)(low_sums[i + 1] < low_sums[i]) - (low < 0));
  }
}

// From exact sums of two or three words. It writes wide decimals, or with `counts` the means as
// doubles. Two words cannot overflow.
kernel void finish_decimal_sums(const global ulong* sums, uint width, const global ulong* counts,
                                uint groups, int tens, global ulong* results,
                                global uint* overflow) {
  const ulong i = COPSE_ITEM;
  if (i >= groups) {
    return;
  }
  const fixed sum = fixed_of(sums[i * width], sums[i * width + 1]);
  const ulong top = width > 2 ? sums[i * width + 2] : sign_of(sum.high);
  if (counts) {
    results[i] = counts[i] == 0 ? nan_of(COPSE_F64) : decimal_mean(sum, top, tens, counts[i]);
  } else if (!store_decimal(results, i, sum) || top != sign_of(sum.high)) {
    atomic_max(overflow, 1);
  }
}

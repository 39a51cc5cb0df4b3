// Standard deviations. A fold sums the distances of its values from a pivot among them, and their
// squares, so values far from zero lose no digits. See folds.h.
//
// An element is a double, or an integer as an unsigned number of the same order.

typedef struct {
  element pivot;
  double count;
  double sum;
  double squares;
} fold;

// The squares of doubles beyond these may leave the range. The host then runs the kernels again
// with a zoom, which changes only the results that need it.
#define HUGE_VALUE 0x1p450
#define TINY_VALUE 0x1p-450
#define TINY_RESULT 0x1p-400

COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
#if FLOATS
  const double value = real_of(number.low, plan.type);
  const double size = fabs(value);
  const uint seen = size > HUGE_VALUE && size < INFINITY ? SAW_HUGE
                    : size < TINY_VALUE && size > 0      ? SAW_TINY
                                                         : 0;
  if (seen & ~*news) {
    atomic_or(news, seen);
  }
  return as_ulong(value * as_double((ulong)(1023 + plan.zoom) << 52));
#else
  return is_signed(plan.type) ? number.low ^ 1UL << 63 : number.low;
#endif
}

COPSE_FUNCTION double beyond(element one, element pivot) {
#if FLOATS
  return as_double(one) - as_double(pivot);
#else
  const double size = (double)abs_diff(one, pivot);
  return one < pivot ? -size : size;
#endif
}

COPSE_FUNCTION fold around(fold all, element pivot) {
  const double step = beyond(all.pivot, pivot);
  const double sum = fma(all.count, step, all.sum);
  const fold moved = {pivot, all.count, sum, fma(step, all.sum + sum, all.squares)};
  return moved;
}

COPSE_FUNCTION fold with(fold all, element one) {
  const element pivot = all.count == 0 ? one : all.pivot;
  const double step = beyond(one, pivot);
  const fold more = {pivot, all.count + 1, all.sum + step, fma(step, step, all.squares)};
  return more;
}

// The larger one keeps its pivot.
COPSE_FUNCTION fold joined(fold a, fold b) {
  const fold large = a.count < b.count ? b : a;
  fold small = a.count < b.count ? a : b;
  small.pivot = small.count == 0 ? large.pivot : small.pivot;
  small = around(small, large.pivot);
  const fold both = {large.pivot, large.count + small.count, large.sum + small.sum,
                     large.squares + small.squares};
  return both;
}

// With its pivot next to its mean.
COPSE_FUNCTION fold settled(fold all) {
  const double step = all.sum / fmax(all.count, 1.0);
#if FLOATS
  return around(all, as_ulong(as_double(all.pivot) + step));
#else
  const ulong size = convert_ulong_sat(fabs(step));
  return around(all, step < 0 ? sub_sat(all.pivot, size) : add_sat(all.pivot, size));
#endif
}

COPSE_FUNCTION void write_fold(fold all, uint count, fold_plan plan, global void* results, uint row,
                               global uint* news) {
  const double spread = fma(-all.sum, all.sum / all.count, all.squares);
  const double root = sqrt((spread < 0 ? 0 : spread) / (count + 1 - plan.least_values));
  if (plan.zoom == 0) {
    store_real(results, row, plan.result, DECIMALS ? root / as_double(plan.unit) : root);
    return;
  }
  const double earlier = ((global double*)results)[row];
  if (plan.zoom < 0 ? !isfinite(earlier) : earlier < TINY_RESULT && isfinite(root)) {
    ((global double*)results)[row] = root * as_double((ulong)(1023 - plan.zoom) << 52);
  }
}

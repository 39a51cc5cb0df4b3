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

// The squares of doubles beyond these may leave the range.
#define HUGE_VALUE 0x1p450
#define TINY_VALUE 0x1p-450

// `beyond` is the distance from a pivot, and `stepped` a pivot that has moved by about so much.
#if FLOATS

COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
  const double value = real_of(number.low, plan.type);
  const double size = fabs(value);
  tell(news, size > HUGE_VALUE && size < INFINITY ? SAW_HUGE
             : size < TINY_VALUE && size > 0      ? SAW_TINY
                                                  : 0);
  return as_ulong(value * power_of_two(plan.zoom));
}

COPSE_FUNCTION double beyond(element one, element pivot) {
  return as_double(one) - as_double(pivot);
}

COPSE_FUNCTION element stepped(element pivot, double step) {
  return as_ulong(as_double(pivot) + step);
}

#elif DECIMALS == 2

COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
  return fixed_of(number.low, number.high ^ 1UL << 63);
}

COPSE_FUNCTION double beyond(element one, element pivot) {
  const bool is_below = copse_less_128(one, pivot);
  const fixed apart = is_below ? copse_minus_128(pivot, one) : copse_minus_128(one, pivot);
  const double size = (double)apart.high * 0x1p64 + (double)apart.low;
  return is_below ? -size : size;
}

COPSE_FUNCTION element stepped(element pivot, double step) {
  const ulong high = (ulong)(fabs(step) * 0x1p-64);
  const fixed size = fixed_of((ulong)(fabs(step) - (double)high * 0x1p64), high);
  return copse_minus_128(pivot, step < 0 ? size : negated(size));
}

#else

COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
  return is_signed(plan.type) ? number.low ^ 1UL << 63 : number.low;
}

COPSE_FUNCTION double beyond(element one, element pivot) {
  const double size = (double)abs_diff(one, pivot);
  return one < pivot ? -size : size;
}

COPSE_FUNCTION element stepped(element pivot, double step) {
  const ulong size = convert_ulong_sat(fabs(step));
  return step < 0 ? sub_sat(pivot, size) : add_sat(pivot, size);
}

#endif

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
  return around(all, stepped(all.pivot, all.sum / fmax(all.count, 1.0)));
}

COPSE_FUNCTION void write_fold(fold all, uint count, fold_plan plan, global void* results, uint row,
                               global uint* news) {
  const double spread = fma(-all.sum, all.sum / all.count, all.squares);
  const double root = sqrt((spread < 0 ? 0 : spread) / (count + 1 - plan.least_values));
  store_zoomed(results, row, plan, DECIMALS ? root / as_double(plan.unit) : root);
}

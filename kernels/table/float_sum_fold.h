// The sums and means of floats, in doubles where the device has them. A fold also sums what its
// additions have rounded off, so their order hardly ever shows in a result. See folds.h.

typedef struct {
  real sum;
  real lost;
} fold;

// Fewer than 2^32 doubles up to this size cannot overflow.
#define HUGE_VALUE 0x1p990

COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
  const real value = real_of(number.low, plan.type);
#if HAS_DOUBLES
  tell(news, fabs(value) > HUGE_VALUE && isfinite(value) ? SAW_HUGE : 0);
  return as_ulong(value * power_of_two(plan.zoom));
#else
  return BITS_OF(value);
#endif
}

// Knuth's error of a sum is exact.
COPSE_FUNCTION fold with(fold all, element one) {
  const real value = AS_REAL(one);
  const real sum = all.sum + value;
  const real added = sum - all.sum;
  const fold more = {sum, all.lost + ((all.sum - (sum - added)) + (value - added))};
  return more;
}

COPSE_FUNCTION fold joined(fold a, fold b) {
  a.lost += b.lost;
  return with(a, BITS_OF(b.sum));
}

COPSE_FUNCTION fold settled(fold all) { return all; }

COPSE_FUNCTION void write_fold(fold all, uint count, fold_plan plan, global void* results, uint row,
                               global uint* news) {
  const real sum = isfinite(all.sum) ? all.sum + all.lost : all.sum;
  store_zoomed(results, row, plan, plan.is_mean ? sum / (real)count : sum);
}

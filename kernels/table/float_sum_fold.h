// The sums and means of floats, in doubles where the device has them. See folds.h.

typedef real fold;

COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
  return BITS_OF(real_of(number.low, plan.type));
}

COPSE_FUNCTION fold with(fold all, element one) { return all + AS_REAL(one); }

COPSE_FUNCTION fold joined(fold a, fold b) { return a + b; }

COPSE_FUNCTION fold settled(fold all) { return all; }

COPSE_FUNCTION void write_fold(fold all, uint count, fold_plan plan, global void* results, uint row,
                               global uint* news) {
  store_real(results, row, plan.result, plan.is_mean ? all / (real)count : all);
}

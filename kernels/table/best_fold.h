// Minima and maxima, as the greatest merit. See folds.h.

typedef element fold;

COPSE_FUNCTION fold joined(fold a, fold b) {
#if DECIMALS == 2
  return copse_less_128(a, b) ? b : a;
#else
  return max(a, b);
#endif
}

COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
#if DECIMALS == 2
  return wide_merit_of(number, plan.type, plan.operation);
#else
  return merit_of(number.low, plan.type, plan.operation);
#endif
}

COPSE_FUNCTION fold with(fold all, element one) { return joined(all, one); }

COPSE_FUNCTION fold settled(fold all) { return all; }

COPSE_FUNCTION void write_fold(fold all, uint count, fold_plan plan, global void* results, uint row,
                               global uint* news) {
#if DECIMALS == 2
  store_wide_best((global ulong*)results, row, all, plan.operation, ~0UL);
#else
  store_number(results, row, plan.type, number_with(all, plan.type, plan.operation));
#endif
}

// Sums of integers and durations in 64 bits, for a caller that checks each step. See folds.h.

typedef ulong fold;

COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
  return number.low;
}

COPSE_FUNCTION fold with(fold all, element one) { return all + one; }

COPSE_FUNCTION fold joined(fold a, fold b) { return a + b; }

COPSE_FUNCTION void write_fold(fold all, uint count, fold_plan plan, global void* results, uint row,
                               global uint* news) {
  ((global ulong*)results)[row] = all;
}

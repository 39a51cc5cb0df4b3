// The sums and means of integers, times and decimals, in as many bits as any sum needs. See
// folds.h.

typedef long_number fold;

#if DECIMALS == 2
COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
  return number;
}

COPSE_FUNCTION fold with(fold all, element one) { return long_sum(all, lengthened(one)); }
#else
COPSE_FUNCTION element element_of(fixed number, fold_plan plan, global uint* news) {
  return number.low;
}

COPSE_FUNCTION fold with(fold all, element one) {
  return long_sum(all, lengthened(fixed_of(one, SIGNED ? sign_of(one) : 0)));
}
#endif

COPSE_FUNCTION fold joined(fold a, fold b) { return long_sum(a, b); }

COPSE_FUNCTION fold settled(fold all) { return all; }

RARE ulong exact_mean(fixed sum, ulong top, uint count, uint result, int tens) {
#if DECIMALS
  return decimal_mean(sum, top, tens, count);
#else
  uint lead = WHOLE_LEAD;
  sum = divided(sum, count, &lead);
  return is_float(result) ? from_fixed(sum, result, lead) : whole_part(sum, lead);
#endif
}

COPSE_FUNCTION ulong mean_of(fixed sum, ulong top, uint count, fold_plan plan) {
#if HAS_DOUBLES
  // A quotient of two exact doubles is rounded once, as the exact one is.
  const double divisor = as_double(plan.unit) * count;
  if (is_float(plan.result) && top == sum.high && sum.high == sign_of(sum.low) &&
      abs((long)sum.low) < 1UL << 53 && divisor < 0x1p53) {
    return as_ulong((double)(long)sum.low / divisor);
  }
#endif
  return exact_mean(sum, top, count, plan.result, plan.tens);
}

COPSE_FUNCTION void write_fold(fold all, uint count, fold_plan plan, global void* results, uint row,
                               global uint* news) {
  const fixed sum = fixed_of(all.words[0], all.words[1]);
  const ulong top = WORDS == 3 ? all.words[WORDS - 1] : sign_of(sum.high);
  bool fits = true;
  if (plan.is_mean) {
    ((global ulong*)results)[row] = mean_of(sum, top, count, plan);
  } else if (DECIMALS) {
    fits = store_decimal((global ulong*)results, row, sum) && top == sign_of(sum.high);
  } else {
    ulong total = 0;
    fits = add_exactly(sum, plan.result, plan.least_sum, &total);
    ((global ulong*)results)[row] = total;
  }
  if (!fits) {
    atomic_or(news, OVERFLOWED);
  }
}

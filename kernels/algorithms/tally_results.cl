// Turns tallies into sums, means, minima and maxima.
#include <algorithms/exact_sums.h>
#include <algorithms/tallies.h>

APART void finish_sum(ulong i, const global ulong* sums, uint width, const global uint* leads,
                      const global ulong* counts, uint type, uint result, ulong known, long least,
                      global void* totals, global uint* overflow) {
  const long_number all = load_long(sums, i, width);
  fixed sum = fixed_of(all.words[0], all.words[1]);
  uint lead = leads ? leads[i] : WHOLE_LEAD;
  ulong total = i < known ? load_number(totals, i, result) : 0;
  if (counts && counts[i] != 0 && !is_boundless(lead, is_float(type) ? type : COPSE_F64)) {
    sum = divided(sum, counts[i], &lead);
  }
  if (counts && counts[i] == 0) {
    total = is_float(result) ? nan_of(result) : 0;
  } else if (is_float(result)) {
    const ulong rounded = from_fixed(sum, result, lead);
    total = i < known ? sum_of(total, rounded, result) : rounded;
  } else if (counts) {
    total = whole_part(sum, lead);
  } else if (!add_exactly(sum, type, least, &total)) {
    atomic_max(overflow, 1);
  }
  store_number(totals, i, result, total);
}

APART void finish_best(ulong i, const global uint* merits, uint width, const global ulong* counts,
                       uint type, uint operation, ulong known, global void* totals) {
  const global uint* own = merits + i * width;
  const ulong merit = width == 1 ? own[0] : upsample(own[0], own[1]);
  const ulong kept = counts && counts[i] == 0 ? 0 : ~0UL;
  if (type == WIDE_DECIMAL) {
    store_wide_best((global ulong*)totals, i, fixed_of(upsample(own[2], own[3]), merit), operation,
                    kept);
  } else {
    const ulong earlier = i < known ? merit_of(load_number(totals, i, type), type, operation) : 0;
    store_number(totals, i, type, number_with(max(merit, earlier), type, operation) & kept);
  }
}

// Combines each result with its total, of which only the first `known` have a value so far. With
// `counts`, sums become means, and the best of no rows is zero. `width` is in limbs.
kernel void finish_tallies(const global uint* tallies, uint width, const global uint* leads,
                           const global ulong* counts, uint groups, uint type, uint result,
                           uint operation, ulong known, long least, global void* totals,
                           global uint* overflow) {
  if (COPSE_ITEM < groups && operation == SUM) {
    finish_sum(COPSE_ITEM, (const global ulong*)tallies, width / 2, leads, counts, type, result,
               known, least, totals, overflow);
  } else if (COPSE_ITEM < groups) {
    finish_best(COPSE_ITEM, tallies, width, counts, type, operation, known, totals);
  }
}

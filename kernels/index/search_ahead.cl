// A search for CPUs, on the layout that comes before this file. A core overlaps cache misses only
// within a short stretch of code, so each work-item first just reads the buckets of all its
// queries.
#include <index/batch.h>

kernel void search_ahead(const global COPSE_OWN(header) * restrict index, uint codec, uint query,
                         const global COPSE_WORD* restrict keys, ulong count, uint per_item,
                         global void* restrict out) {
  const ulong begin = COPSE_ITEM * per_item;
  const ulong end = min(begin + per_item, count);
  for (ulong i = begin; i < end; ++i) {
    (void)*(const volatile global uint*)COPSE_OWN(first_miss)(index, COPSE_ENCODE(keys[i], CODEC));
  }
  for (ulong i = begin; i < end; ++i) {
    store_answer(out, i, QUERY, COPSE_OWN(answer)(index, QUERY, COPSE_ENCODE(keys[i], CODEC)));
  }
}

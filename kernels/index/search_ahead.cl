// A search for CPUs, on the layout that comes before this file. A core overlaps cache misses only
// within a short stretch of code, so each work-item first asks for the buckets of all its
// queries, and then for what those lead to.
#include <column/prefetch.h>
#include <index/batch.h>

APART void search_share(const global COPSE_OWN(header) * restrict index, uint codec, uint query,
                        const global COPSE_WORD* restrict keys, ulong begin, ulong end,
                        global void* restrict out) {
  for (ulong i = begin; i < end; ++i) {
    request_line(COPSE_OWN(miss)(index, COPSE_ENCODE(keys[i], CODEC), false));
  }
  for (ulong i = begin; i < end; ++i) {
    request_line(COPSE_OWN(miss)(index, COPSE_ENCODE(keys[i], CODEC), true));
  }
  for (ulong i = begin; i < end; ++i) {
    store_answer(out, i, QUERY, COPSE_OWN(answer)(index, QUERY, COPSE_ENCODE(keys[i], CODEC)));
  }
}

kernel void search_ahead(const global COPSE_OWN(header) * restrict index, uint codec, uint query,
                         const global COPSE_WORD* restrict keys, ulong count, uint per_item,
                         global void* restrict out) {
  const ulong begin = COPSE_ITEM * per_item;
  search_share(index, codec, query, keys, begin, min(begin + per_item, count), out);
}

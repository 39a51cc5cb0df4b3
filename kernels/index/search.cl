// One query for each work-item, on the layout that comes before this file.
#include <index/batch.h>

kernel void search(const global COPSE_OWN(header) * restrict index, uint codec, uint query,
                   const global COPSE_WORD* restrict keys, ulong count, global void* restrict out) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    store_answer(out, i, QUERY, COPSE_OWN(answer)(index, QUERY, COPSE_ENCODE(keys[i], CODEC)));
  }
}

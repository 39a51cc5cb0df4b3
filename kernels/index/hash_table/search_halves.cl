// A search of a hash table that is too large for the cache, but half of which fits. It is launched
// for each half in turn, and answers the queries that belong there. The layout comes before this
// file.
#include <index/batch.h>

kernel void search_half(const global COPSE_OWN(header) * restrict index, uint codec, uint query,
                        const global COPSE_WORD* restrict keys, ulong count, uint which,
                        global void* restrict out) {
  const ulong first = COPSE_GROUP * get_local_size(0) * PER_ITEM + get_local_id(0);
  COPSE_WORD raw[PER_ITEM];
  uint answers[PER_ITEM];
  // Writing back the other half's answers is quicker than leaving gaps between the writes.
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    const ulong i = min(first + k * get_local_size(0), count - 1);
    raw[k] = keys[i];
    answers[k] = which != 0 && i == first + k * get_local_size(0) ? load_answer(out, i, QUERY) : 0;
  }
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    const ulong i = first + k * get_local_size(0);
    const COPSE_WORD key = COPSE_ENCODE(raw[k], CODEC);
    if (COPSE_OWN(home)(key, 2) == which) {
      answers[k] = COPSE_OWN(answer)(index, QUERY, key);
    }
    if (i < count) {
      store_answer(out, i, QUERY, answers[k]);
    }
  }
}

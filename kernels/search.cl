// One query for each work-item, on the layout that comes before this file.
#include <copse/codec.h>

COPSE_FUNCTION void store_answer(global void* out, ulong position, uint query, uint answer) {
  if (query == COPSE_CONTAINS) {
    ((global uchar*)out)[position] = answer != COPSE_NPOS;
  } else {
    ((global uint*)out)[position] = answer;
  }
}

kernel void search(const global COPSE_OWN(header) * restrict index, uint codec, uint query,
                   const global COPSE_WORD* restrict keys, ulong count, global void* restrict out) {
#ifdef X_QUERY
  query = X_QUERY;
  codec = X_CODEC;
#endif
  const ulong i = COPSE_ITEM;
  if (i < count) {
    store_answer(out, i, query, COPSE_OWN(answer)(index, query, COPSE_ENCODE(keys[i], codec)));
  }
}

// A search that keeps the start of the index, which every query reads, in local memory. Each
// work-item takes many queries, to pay for the copy. The layout comes before this file.
#include <index/batch.h>

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void search_resident(
    const global uint4* restrict index, local uint4* start, uint quads, uint codec, uint query,
    const global COPSE_WORD* restrict keys, ulong count, uint per_item, global void* restrict out) {
  const ulong first = (ulong)get_group_id(0) * ITEMS * per_item;
  const uint end = (uint)min((ulong)ITEMS * per_item, count - first);
  uint i = get_local_id(0);
  keys += first;
  COPSE_WORD next = keys[min(i, end - 1)];
  for (uint part = i; part < quads; part += ITEMS) {
    start[part] = index[part];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  local COPSE_OWN(header)* head = (local COPSE_OWN(header)*)start;
  if (i == 0) {
    head->origin = (ulong)index;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (; i < end; i += ITEMS) {
    const COPSE_WORD key = COPSE_ENCODE(next, CODEC);
    next = keys[min(i + ITEMS, end - 1)];  // Arrives while this key is searched.
    store_answer(out, first + i, QUERY, COPSE_OWN(answer)(head, QUERY, key));
  }
}

// A search for CPUs, on the tree that comes before this file. Each work-item takes its WALKS
// queries one node further in turn, so that a core waits for many nodes at once.
#include <copse/batch.h>

#define LINE_BYTES 64
// More misses than a core can overlap.
#define WALKS 32

COPSE_FUNCTION void request_node(const global COPSE_OWN(node) * at) {
#ifdef __has_builtin
#if __has_builtin(__builtin_prefetch)
  // OpenCL's own prefetch does nothing on PoCL.
  COPSE_UNROLL for (uint offset = 0; offset < sizeof(*at); offset += LINE_BYTES) {
    __builtin_prefetch((const void*)((ulong)at + offset));
  }
#endif
#endif
}

kernel void search_abreast(const global COPSE_OWN(header) * restrict index, uint codec, uint query,
                           const global COPSE_WORD* restrict keys, ulong count, uint per_item,
                           global void* restrict out) {
  const ulong end = min((COPSE_ITEM + 1) * per_item, count);
  for (ulong first = COPSE_ITEM * per_item; first < end; first += WALKS) {
    const uint walking = (uint)min((ulong)WALKS, end - first);
    COPSE_OWN(walk) walks[WALKS];
    for (uint i = 0; i < walking; ++i) {
      walks[i] = COPSE_OWN(start_walk)(index, QUERY, COPSE_ENCODE(keys[first + i], CODEC));
    }
    for (bool moved = true; moved;) {
      moved = false;
      for (uint i = 0; i < walking; ++i) {
        if (walks[i].at) {
          COPSE_OWN(step)(index, QUERY, walks + i);
          request_node(walks[i].at);
          moved = true;
        }
      }
    }
    for (uint i = 0; i < walking; ++i) {
      store_answer(out, first + i, QUERY, walks[i].row);
    }
  }
}

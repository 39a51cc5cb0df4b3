// A search for CPUs, on the tree that comes before this file. Each work-item takes its WALKS
// queries one node further in turn, so that a core waits for many nodes at once.
#include <column/prefetch.h>
#include <index/batch.h>

#define LINE_BYTES 64
// More misses than a core can overlap.
#define WALKS 32

COPSE_FUNCTION void request_node(const global COPSE_OWN(node) * at) {
  COPSE_UNROLL for (uint offset = 0; offset < sizeof(*at); offset += LINE_BYTES) {
    request_line((const global uchar*)at + offset);
  }
}

COPSE_FUNCTION __attribute__((always_inline)) void finish_walks(const global COPSE_OWN(header) *
                                                                    index,
                                                                uint query,
                                                                private COPSE_OWN(walk) * walks,
                                                                uint count) {
  for (bool moved = true; moved;) {
    moved = false;
    for (private COPSE_OWN(walk)* walk = walks; walk != walks + count; ++walk) {
      if (walk->at) {
        COPSE_OWN(step)(index, query, walk);
        request_node(walk->at);
        moved = true;
      }
    }
  }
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
    // The commonest query has the shortest step, if the compiler knows of it.
    if (QUERY <= COPSE_CONTAINS) {
      finish_walks(index, COPSE_FIND, walks, walking);
    } else {
      finish_walks(index, QUERY, walks, walking);
    }
    for (uint i = 0; i < walking; ++i) {
      store_answer(out, first + i, QUERY, walks[i].row);
    }
  }
}

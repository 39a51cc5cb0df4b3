// Reorders a tile of words that ITEMS work-items hold, PER_ITEM each. The words pass through local
// memory 32 bits at a time, so that a tile of wide words can be as long as one of narrow words.
#ifndef COPSE_TILE_ORDER_H
#define COPSE_TILE_ORDER_H

#include <copse/word.h>

typedef union {
  COPSE_WORD whole;
  uint parts[COPSE_BITS / 32];
} split_word;

// Sends words[k] to the place in the low half of spots[k], and leaves in it the word of the place
// k * ITEMS + item. Starts with a barrier.
COPSE_FUNCTION __attribute__((always_inline)) void reorder_words(local uint* staged,
                                                                 const private uint* spots,
                                                                 private split_word* words) {
  COPSE_UNROLL for (uint part = 0; part < COPSE_BITS / 32; ++part) {
    barrier(CLK_LOCAL_MEM_FENCE);
    COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
      staged[spots[k] & 0xFFFF] = words[k].parts[part];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
      words[k].parts[part] = staged[k * ITEMS + get_local_id(0)];
    }
  }
}

#endif

// How a dictionary hashes a key and probes its slots, for the library's kernels and for users'.
// A slot has a key's code in the bits of `mask`, and part of the key's hash in the rest.
#ifndef COPSE_DICTIONARY_H
#define COPSE_DICTIONARY_H

#include <copse/word.h>

#define COPSE_EMPTY_SLOT 0xFFFFFFFFU

// As in src/index/dictionary/code_table.hpp.
typedef struct {
  uint capacity;
  uint mask;
  uint size;
} copse_table_shape;

// A key of 4, 8 or 16 bytes is hashed as a word. The constant makes the hash unlike a hash table's,
// whose keys would crowd if they came in its order.
COPSE_FUNCTION ulong copse_word_hash(ulong word) { return copse_mix(word + 0x9E3779B97F4A7C15UL); }

COPSE_FUNCTION ulong copse_long_word_hash(ulong low, ulong high) {
  return copse_mix(low + copse_word_hash(high));
}

// Any other key is stirred into a hash of its length, eight bytes at a time, and then mixed. Zeros
// fill it up to at least so many words.
#define COPSE_HEAD_WORDS 3

COPSE_FUNCTION ulong copse_length_hash(ulong length) { return length * 0xC4CEB9FE1A85EC53UL; }

COPSE_FUNCTION ulong copse_stirred(ulong hash, ulong bytes) {
  hash = (hash ^ bytes) * 0x9E3779B97F4A7C15UL;
  return (hash ^ hash >> 32) * 0xFF51AFD7ED558CCDUL;
}

// PoCL would form `mul_hi` from four products.
COPSE_FUNCTION uint copse_home_slot(ulong hash, copse_table_shape shape) {
  return (uint)((hash >> 32) * shape.capacity >> 32);
}

COPSE_FUNCTION uint copse_slot_tag(ulong hash, copse_table_shape shape) {
  return (uint)hash & ~shape.mask;
}

COPSE_FUNCTION uint copse_next_slot(uint slot, copse_table_shape shape) {
  return slot + 1 == shape.capacity ? 0 : slot + 1;
}

// The body of a function that probes from `start` on, and returns the key's code or all ones.
// `is_key` tells whether the key with the code `candidate` is the one wanted. Slots with other tags
// are passed in a loop of their own, so that a warp's members all compare at once.
#define COPSE_RETURN_CODE(slots, shape, tag, start, is_key)               \
  uint held;                                                              \
  for (uint slot = (start);; slot = copse_next_slot(slot, shape)) {       \
    held = (slots)[slot];                                                 \
    while (held != COPSE_EMPTY_SLOT && (held & ~(shape).mask) != (tag)) { \
      slot = copse_next_slot(slot, shape);                                \
      held = (slots)[slot];                                               \
    }                                                                     \
    const uint candidate = held & (shape).mask;                           \
    if (held == COPSE_EMPTY_SLOT || (is_key)) {                           \
      break;                                                              \
    }                                                                     \
  }                                                                       \
  return held == COPSE_EMPTY_SLOT ? held : held & (shape).mask

#endif

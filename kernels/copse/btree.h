// The layout of a btree and its searches. Read once for each width of word: see portable.h.
//
// The allocation is an array of nodes, the first of which holds the header. A leaf has keys and
// rows. An inner node has each child's largest key and number, and is followed by its tally, a node
// whose value i is the number of entries in children 0 to i. Unused slots have all bits set.
#include <copse/query.h>
#include <copse/word.h>

#undef COPSE_INDEX
#define COPSE_INDEX copse_btree

// With 32-bit keys, a node of this many slots fills a GPU's 128-byte cache line.
#define COPSE_BTREE_SLOTS 16U

typedef struct __attribute__((aligned(16))) {
  COPSE_WORD keys[COPSE_BTREE_SLOTS];
  copse_u32 values[COPSE_BTREE_SLOTS];
} COPSE_OWN(node);

typedef struct __attribute__((aligned(16))) {
  copse_u32 size;
  copse_u32 root;
  copse_u32 inner_levels;
  copse_u32 padding;
  COPSE_WORD largest;
} COPSE_OWN(header);

#include <copse/node_search.h>

COPSE_FUNCTION const COPSE_GLOBAL COPSE_OWN(node) *
    COPSE_OWN(node_at)(const COPSE_GLOBAL COPSE_OWN(header) * index, copse_u32 number) {
  return (const COPSE_GLOBAL COPSE_OWN(node)*)index + number;
}

// The first slot whose key is not less. There must be one.
COPSE_FUNCTION copse_u32 COPSE_OWN(slot_for)(const COPSE_GLOBAL COPSE_OWN(node) * at,
                                             COPSE_WORD key) {
  const copse_u32 skipped = COPSE_LESS(at->keys[7], key) ? 8U : 0U;
  return skipped + COPSE_OWN(less_of_eight)(at->keys + skipped, key);
}

typedef struct {
  const COPSE_GLOBAL COPSE_OWN(node) * at;
  // The last key to the left of the path, if any.
  const COPSE_GLOBAL COPSE_WORD* passed;
  COPSE_WORD key;
  copse_u32 level;
  copse_row row;
} COPSE_OWN(walk);

COPSE_FUNCTION COPSE_OWN(walk) COPSE_OWN(start_walk)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                                     copse_u32 query, COPSE_WORD key) {
  const COPSE_OWN(header) tree = *index;
  const bool beyond = COPSE_LESS(tree.largest, key);
  COPSE_OWN(walk)
  walk = {COPSE_OWN(node_at)(index, tree.root), (const COPSE_GLOBAL COPSE_WORD*)COPSE_NULL,
          beyond ? tree.largest : key, tree.inner_levels, COPSE_NPOS};
  if (tree.size == 0 || (beyond && query != COPSE_FLOOR)) {
    walk.at = (const COPSE_GLOBAL COPSE_OWN(node)*)COPSE_NULL;
  }
  return walk;
}

COPSE_FUNCTION void COPSE_OWN(step)(const COPSE_GLOBAL COPSE_OWN(header) * index, copse_u32 query,
                                    COPSE_OWN(walk) * walk) {
  const COPSE_GLOBAL COPSE_OWN(node)* at = walk->at;
  const copse_u32 slot = COPSE_OWN(slot_for)(at, walk->key);
  const copse_u32 value = at->values[slot];
  if (walk->level != 0) {
    walk->passed = slot != 0 ? at->keys + slot - 1 : walk->passed;
    walk->at = COPSE_OWN(node_at)(index, value);
    --walk->level;
    return;
  }
  const bool found = query == COPSE_CEILING || COPSE_EQUAL(at->keys[slot], walk->key);
  walk->at = (const COPSE_GLOBAL COPSE_OWN(node)*)COPSE_NULL;
  walk->row = found ? value : COPSE_NPOS;
  if (query == COPSE_FLOOR && !found && slot != 0) {
    walk->row = at->values[slot - 1];
  } else if (query == COPSE_FLOOR && !found && walk->passed) {
    // The floor is in the leaf before, which takes a second descent.
    *walk = COPSE_OWN(start_walk)(index, query, *walk->passed);
  }
}

#include <copse/walk.h>

COPSE_FUNCTION copse_u32 COPSE_OWN(rank)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                         COPSE_WORD key) {
  if (index->size == 0 || COPSE_LESS(index->largest, key)) {
    return index->size;
  }
  copse_u32 less = 0;
  const COPSE_GLOBAL COPSE_OWN(node)* at = COPSE_OWN(node_at)(index, index->root);
  for (copse_u32 level = index->inner_levels; level != 0; --level) {
    const copse_u32 slot = COPSE_OWN(slot_for)(at, key);
    less += slot != 0 ? at[1].values[slot - 1] : 0;
    at = COPSE_OWN(node_at)(index, at->values[slot]);
  }
  return less + COPSE_OWN(slot_for)(at, key);
}

#include <copse/ordered.h>

// The row and the key at a position in key order.
COPSE_FUNCTION copse_row COPSE_OWN(entry)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                          copse_u32 position, COPSE_WORD* key) {
  const COPSE_GLOBAL COPSE_OWN(node)* at = COPSE_OWN(node_at)(index, index->root);
  for (copse_u32 level = index->inner_levels; level != 0; --level) {
    copse_u32 slot = 0;
    for (copse_u32 step = COPSE_BTREE_SLOTS / 2; step != 0; step /= 2) {
      slot += at[1].values[slot + step - 1] <= position ? step : 0;
    }
    position -= slot != 0 ? at[1].values[slot - 1] : 0;
    at = COPSE_OWN(node_at)(index, at->values[slot]);
  }
  *key = at->keys[position];
  return at->values[position];
}

#define COPSE_FACE_btree(name, type, bits, codec) \
  COPSE_FACE_ORDERED(copse_btree, name, type, bits, codec)

// The layout of a bst and its searches. Read once for each width of word: see portable.h.
#include <copse/query.h>
#include <copse/word.h>

#undef COPSE_INDEX
#define COPSE_INDEX copse_bst

typedef struct __attribute__((aligned(16))) COPSE_OWN(node) {
  COPSE_WORD key;
  copse_row row;
  // The nodes in this subtree. It gives both the ranks and the balance.
  copse_u32 size;
  // An array of the two would crash Intel's compiler for GPUs.
  COPSE_GLOBAL struct COPSE_OWN(node) * left __attribute__((aligned(16)));
  COPSE_GLOBAL struct COPSE_OWN(node) * right;
} COPSE_OWN(node);

typedef struct {
  copse_u32 size;
  COPSE_GLOBAL COPSE_OWN(node) * root;
} COPSE_OWN(header);

COPSE_FUNCTION copse_u32 COPSE_OWN(size_of)(const COPSE_GLOBAL COPSE_OWN(node) * subtree) {
  return subtree ? subtree->size : 0;
}

typedef struct {
  const COPSE_GLOBAL COPSE_OWN(node) * at;
  COPSE_WORD key;
  copse_row row;
} COPSE_OWN(walk);

COPSE_FUNCTION COPSE_OWN(walk) COPSE_OWN(start_walk)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                                     copse_u32 query, COPSE_WORD key) {
  (void)query;
  const COPSE_OWN(walk) walk = {index->root, key, COPSE_NPOS};
  return walk;
}

COPSE_FUNCTION void COPSE_OWN(step)(const COPSE_GLOBAL COPSE_OWN(header) * index, copse_u32 query,
                                    COPSE_OWN(walk) * walk) {
  (void)index;
  const COPSE_OWN(node) here = *walk->at;
  const bool equal = COPSE_EQUAL(here.key, walk->key);
  const bool right = COPSE_LESS(here.key, walk->key);
  const bool nearer = query > COPSE_CONTAINS && right == (query == COPSE_FLOOR);
  walk->row = equal || nearer ? here.row : walk->row;
  walk->at = right ? here.right : here.left;
  if (equal) {
    walk->at = (const COPSE_GLOBAL COPSE_OWN(node)*)COPSE_NULL;
  }
}

#include <copse/walk.h>

COPSE_FUNCTION copse_u32 COPSE_OWN(rank)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                         COPSE_WORD key) {
  copse_u32 less = 0;
  for (const COPSE_GLOBAL COPSE_OWN(node)* at = index->root; at;) {
    const bool right = COPSE_LESS(at->key, key);
    less += right ? at->size - COPSE_OWN(size_of)(at->right) : 0;
    at = right ? at->right : at->left;
  }
  return less;
}

#include <copse/ordered.h>

// The row and the key at a position in key order.
COPSE_FUNCTION copse_row COPSE_OWN(entry)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                          copse_u32 position, COPSE_WORD* key) {
  for (const COPSE_GLOBAL COPSE_OWN(node)* at = index->root;;) {
    const copse_u32 left = COPSE_OWN(size_of)(at->left);
    if (position == left) {
      *key = at->key;
      return at->row;
    }
    at = position > left ? at->right : at->left;
    position -= position > left ? left + 1 : 0;
  }
}

#define COPSE_FACE_bst(name, type, bits, codec) \
  COPSE_FACE_ORDERED(copse_bst, name, type, bits, codec)

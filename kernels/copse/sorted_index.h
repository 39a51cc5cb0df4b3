// The layout of a sorted_index and its searches. Read once for each width of word: see portable.h.
//
// A search first passes splitters, which cut the sorted keys into segments of equal length. In a
// compact index it then descends a tree of eight-key nodes. Otherwise each segment has a link: a
// linear scale that gives each key a bucket of 32 bytes and a 16-bit fraction within it.
// A bucket is one of
//   a leaf:  the rank of its first key, then up to 14 fractions in order, then 0xFFFF;
//            or, with `short_leaves`, up to 4 fractions and what would take another read: for
//            narrow keys the 5 rows from the rank before, and for 64-bit keys the low half of each;
//   a link:  where more keys fell in it, a finer scale for just those;
//   a run:   where links are no help or too deep, the keys' ranks, to be searched in the tree.
#include <copse/query.h>
#include <copse/word.h>

#undef COPSE_INDEX
#define COPSE_INDEX copse_sorted_index

// A kernel that is built for one index on a GPU can know its shape. If it has steps, the number of
// its loads bounds it rather than their latency, so it reads a bucket's second half only when it
// must.
#ifdef COPSE_FIXED_STEPS
#define COPSE_STEPS(index) COPSE_FIXED_STEPS
#define COPSE_SHORT_LEAVES(index) COPSE_FIXED_SHORT_LEAVES
#define COPSE_IF_NEEDED(condition) \
  if (COPSE_FIXED_STEPS == 0 || COPSE_FIXED_SHORT_LEAVES == 1 ? true : (condition))
#else
#define COPSE_STEPS(index) (index)->steps
#define COPSE_SHORT_LEAVES(index) (index)->short_leaves
#define COPSE_IF_NEEDED(condition)
#endif

#define COPSE_LEAF_KEYS 14U
#define COPSE_SHORT_LEAF_KEYS 4U
// 8^11 exceeds the largest number of keys.
#define COPSE_TREE_LEVELS 11

// A link is {npos, its first bucket, its last bucket << 8 | shift, scale}, then its first key.
// A run is {npos, npos, its first rank, its end}, then its first key.
typedef struct {
  copse_quad head;
  union {
    copse_quad fractions;
    COPSE_WORD first;
  } tail;
} COPSE_OWN(bucket);

// The splitters follow at this offset, in Eytzinger order: the children of i are 2i and 2i + 1.
// Then come the segments' links and their first keys. A narrow first key is in its link's x too.
#define COPSE_SPLITTERS_AT 256

typedef struct __attribute__((aligned(16))) {
  copse_u32 size;
  // There are 2^steps segments, some of them empty.
  copse_u32 steps;
  copse_u32 links_at;
  copse_u32 short_leaves;
  // If compact, a segment has 2^segment_shift keys: one node of the tree, or two.
  copse_u32 segment_shift;
  COPSE_WORD largest;
  // Null if compact.
  const COPSE_GLOBAL COPSE_OWN(bucket) * buckets;
  // Null if each key's row is its rank.
  const COPSE_GLOBAL copse_row* rows;
  // Level 0 has the keys, and each other the last key of every node below, padded to whole nodes.
  const COPSE_GLOBAL COPSE_WORD* levels[COPSE_TREE_LEVELS];
} COPSE_OWN(header);

#include <copse/node_search.h>

// The segment that holds the first key that is not less.
COPSE_FUNCTION copse_u32 COPSE_OWN(split)(const COPSE_NEAR COPSE_OWN(header) * index,
                                          COPSE_WORD key) {
  const COPSE_NEAR COPSE_WORD* splitters =
      (const COPSE_NEAR COPSE_WORD*)((const COPSE_NEAR char*)index + COPSE_SPLITTERS_AT);
  copse_u32 at = 1;
  for (copse_u32 step = 0; step < COPSE_STEPS(index); ++step) {
    at = 2 * at + (COPSE_LESS(splitters[at], key) ? 1U : 0U);
  }
  return at - (1U << COPSE_STEPS(index));
}

COPSE_FUNCTION COPSE_OWN(bucket)
    COPSE_OWN(segment_link)(const COPSE_NEAR COPSE_OWN(header) * index, copse_u32 segment) {
  const COPSE_NEAR copse_quad* links =
      (const COPSE_NEAR copse_quad*)((const COPSE_NEAR char*)index + index->links_at);
  const COPSE_NEAR COPSE_WORD* firsts =
      (const COPSE_NEAR COPSE_WORD*)(links + (1U << COPSE_STEPS(index)));
  COPSE_OWN(bucket) link;
  link.head = links[segment];
  link.tail.first = sizeof(COPSE_WORD) == 4 ? COPSE_FILLED(link.head.x) : firsts[segment];
  return link;
}

// The rank of the first key that is not less, which must lie under the given node.
COPSE_FUNCTION copse_u32 COPSE_OWN(descend)(const COPSE_NEAR COPSE_OWN(header) * index,
                                            copse_u32 level, copse_u32 node, COPSE_WORD key) {
  do {
    const copse_u32 first = 8 * node;
    node = first + COPSE_OWN(less_of_eight)(index->levels[level] + first, key);
  } while (level-- != 0);
  return node;
}

typedef struct {
  // Counted from the link's first bucket.
  copse_u32 bucket;
  copse_u32 fraction;
  // Whether only this very key can have the same bucket and fraction.
  bool exact;
  // Whether all keys with the same bucket and fraction are within 2^31 of this one.
  bool close;
} COPSE_OWN(place);

// Larger keys never get an earlier place. Keys outside the link get its first or its last.
COPSE_FUNCTION COPSE_OWN(place)
    COPSE_OWN(place_in)(copse_quad link, COPSE_WORD first, COPSE_WORD key) {
  const copse_u32 last = link.z >> 8;
  const copse_u32 shift = sizeof(COPSE_WORD) == 4 ? 0 : link.z & 0xFF;
  bool shifted = shift != 0;
  const COPSE_WORD distance = COPSE_MINUS(key, first);
  const bool below = COPSE_LESS(key, first);
  const bool far = sizeof(COPSE_WORD) != 4 && COPSE_W(copse_width)(distance) > shift + 32;
  const copse_u32 offset = below ? 0 : COPSE_W(copse_bits_from)(distance, shift);
  // The scale is stored less one, so that it can reach 2^32: a bucket for every value.
  const copse_u64 scaled = (copse_u64)offset * link.w + offset;
  const bool above = !below && (far || (copse_u32)(scaled >> 32) > last);
  COPSE_OWN(place) found;
  found.bucket = above ? last : (copse_u32)(scaled >> 32);
  found.fraction = above ? 0xFFFF : (copse_u32)scaled >> 16;
  found.exact = !below && link.w >= 0xFFFF && found.fraction != 0xFFFF && !shifted;
  bool fine = shift < 30;
  found.close = !below && found.fraction != 0xFFFF && fine && link.w >= (1U << shift) >> 14;
  return found;
}

// How many of a leaf's fractions are less, and the first that is not: a binary search in registers.
COPSE_FUNCTION copse_u32 COPSE_OWN(search_leaf)(copse_quad head, copse_quad tail,
                                                copse_u32 fraction, copse_u32* next) {
  // A part holds two fractions, and is below this if the later one is less.
  const copse_u32 bar = fraction << 16;
  const bool past_4 = tail.x < bar;
  const copse_u32 middle = past_4 ? tail.z : head.z;
  const bool past_2 = middle < bar;
  const copse_u32 near = past_2 ? (past_4 ? tail.w : head.w) : (past_4 ? tail.y : head.y);
  const bool past_1 = near < bar;
  const copse_u32 part = !past_1 ? near : !past_2 ? middle : !past_4 ? tail.x : 0xFFFFFFFFU;
  const bool later = part << 16 < bar;
  *next = later ? part >> 16 : part & 0xFFFF;
  return (past_4 ? 8U : 0U) + (past_2 ? 4U : 0U) + (past_1 ? 2U : 0U) + (later ? 1U : 0U);
}

COPSE_FUNCTION copse_u32 COPSE_OWN(part_of)(copse_quad four, copse_u32 which) {
  return which == 0 ? four.x : which == 1 ? four.y : which == 2 ? four.z : four.w;
}

COPSE_FUNCTION copse_u32 COPSE_OWN(search_run)(const COPSE_NEAR COPSE_OWN(header) * index,
                                               copse_u32 begin, copse_u32 end, COPSE_WORD key) {
  if (COPSE_LESS(index->levels[0][end - 1], key)) {
    return end;
  }
  // Start from the lowest node that spans the run.
  const copse_u32 level = (31 - COPSE_LEADING_ZEROS((begin ^ (end - 1)) | 1U)) / 3;
  return COPSE_OWN(descend)(index, level, begin >> 3 * level >> 3, key);
}

// The rank of the first key that is not less. With `equal_only`, npos unless that key is equal.
// Copies out the leaf that it ends in, if any.
COPSE_FUNCTION copse_u32 COPSE_OWN(search)(const COPSE_NEAR COPSE_OWN(header) * index,
                                           COPSE_WORD key, bool equal_only,
                                           COPSE_OWN(bucket) * leaf) {
  const copse_u32 size = index->size;
  const COPSE_GLOBAL COPSE_OWN(bucket)* buckets = index->buckets;
  if (COPSE_LESS(index->largest, key) | (size == 0)) {
    return equal_only ? COPSE_NPOS : size;
  }
  const copse_u32 segment = COPSE_OWN(split)(index, key);
  copse_u32 rank = 0;
  if (!buckets) {
    const copse_u32 level = index->segment_shift / 3;
    copse_u32 node = segment;
    if (index->segment_shift % 3 != 0) {
      node *= 2;
      node += COPSE_LESS(index->levels[level][node], key) ? 1U : 0U;
    }
    rank = COPSE_OWN(descend)(index, level - 1, node, key);
  } else {
    COPSE_OWN(bucket) at = COPSE_OWN(segment_link)(index, segment);
    const copse_quad padding = {~0U, ~0U, ~0U, ~0U};
    COPSE_OWN(place) spot;
    do {
      spot = COPSE_OWN(place_in)(at.head, at.tail.first, key);
      const COPSE_GLOBAL COPSE_OWN(bucket)* chosen = buckets + (at.head.y + spot.bucket);
      at.head = chosen->head;

      at.tail.fractions = padding;
      COPSE_IF_NEEDED(at.head.x == COPSE_NPOS || at.head.w < spot.fraction << 16) {
        at.tail.fractions = chosen->tail.fractions;
      }
    } while (at.head.x == COPSE_NPOS && at.head.y != COPSE_NPOS);

    if (at.head.x != COPSE_NPOS) {
      leaf->head = at.head;
      leaf->tail.fractions = at.tail.fractions;
      if (COPSE_SHORT_LEAVES(index)) {
        at.head.w = ~0U;
        at.tail.fractions = padding;
      }
      copse_u32 next = 0;
      rank = at.head.x + COPSE_OWN(search_leaf)(at.head, at.tail.fractions, spot.fraction, &next);
      if (next != spot.fraction || spot.exact) {
        return equal_only && next != spot.fraction ? COPSE_NPOS : rank;
      }
      const bool has_lows = sizeof(COPSE_WORD) == 8 ? COPSE_SHORT_LEAVES(index) != 0 : false;
      if (has_lows && spot.close) {
        const copse_u32 ahead = COPSE_OWN(part_of)(leaf->tail.fractions, rank - at.head.x) -
                                COPSE_W(copse_bits_from)(key, 0);
        if (ahead < 0x80000000U) {
          return equal_only && ahead != 0 ? COPSE_NPOS : rank;
        }
      }
      // The keys must settle a tie. Those of the next bucket are all greater.
      for (const COPSE_GLOBAL COPSE_WORD* keys = index->levels[0];; ++rank) {
        const COPSE_WORD found = keys[rank];
        if (!COPSE_LESS(found, key)) {
          return equal_only && !COPSE_EQUAL(found, key) ? COPSE_NPOS : rank;
        }
      }
    }
    if (!COPSE_LESS(at.tail.first, key)) {
      return equal_only && !COPSE_EQUAL(at.tail.first, key) ? COPSE_NPOS : at.head.z;
    }
    rank = COPSE_OWN(search_run)(index, at.head.z, at.head.w, key);
  }
  return equal_only && !COPSE_EQUAL(index->levels[0][rank], key) ? COPSE_NPOS : rank;
}

COPSE_FUNCTION copse_u32 COPSE_OWN(rank)(const COPSE_NEAR COPSE_OWN(header) * index,
                                         COPSE_WORD key) {
  COPSE_OWN(bucket) leaf;
  return COPSE_OWN(search)(index, key, false, &leaf);
}

#include <copse/ordered.h>

// The row and the key at a position in key order.
COPSE_FUNCTION copse_row COPSE_OWN(entry)(const COPSE_NEAR COPSE_OWN(header) * index,
                                          copse_u32 position, COPSE_WORD* key) {
  *key = index->levels[0][position];
  return index->rows ? index->rows[position] : position;
}

COPSE_FUNCTION copse_u32 COPSE_OWN(answer)(const COPSE_NEAR COPSE_OWN(header) * index,
                                           copse_u32 query, COPSE_WORD key) {
  if (query == COPSE_COUNT) {
    return COPSE_OWN(count_range)(index, key, key);
  }
  const bool upper = query == COPSE_FLOOR || query == COPSE_UPPER_BOUND;
  COPSE_OWN(bucket) leaf = {{COPSE_NPOS, 0, 0, 0}, {{0, 0, 0, 0}}};
  // As upper_rank does, but keeping the leaf.
  const copse_u32 rank =
      upper && COPSE_EQUAL(key, COPSE_LARGEST)
          ? index->size
          : COPSE_OWN(search)(index, upper ? COPSE_MINUS(key, COPSE_LARGEST) : key,
                              query <= COPSE_CONTAINS, &leaf);
  if (query >= COPSE_LOWER_BOUND || query == COPSE_CONTAINS) {
    return rank;
  }
  const copse_u32 position = upper ? rank - 1 : rank;
  if (position >= index->size) {
    return COPSE_NPOS;
  }
  const copse_u32 slot = position + 1 - leaf.head.x;
  const bool has_rows = sizeof(COPSE_WORD) == 4 ? COPSE_SHORT_LEAVES(index) != 0 : false;
  if (has_rows && leaf.head.x != COPSE_NPOS && slot <= COPSE_SHORT_LEAF_KEYS) {
    return slot == 0 ? leaf.head.w : COPSE_OWN(part_of)(leaf.tail.fractions, slot - 1);
  }
  return COPSE_OWN(entry)(index, position, &key);
}

// What a search for `key` is likely to wait for: its bucket, or the one behind a link. The index
// must have buckets.
COPSE_FUNCTION const COPSE_GLOBAL void* COPSE_OWN(first_miss)(const COPSE_NEAR COPSE_OWN(header) *
                                                                  index,
                                                              COPSE_WORD key) {
  const COPSE_OWN(bucket) link = COPSE_OWN(segment_link)(index, COPSE_OWN(split)(index, key));
  const COPSE_GLOBAL COPSE_OWN(bucket)* at =
      index->buckets + link.head.y + COPSE_OWN(place_in)(link.head, link.tail.first, key).bucket;
  if (at->head.x == COPSE_NPOS && at->head.y != COPSE_NPOS) {
    return index->buckets + at->head.y + COPSE_OWN(place_in)(at->head, at->tail.first, key).bucket;
  }
  return at;
}

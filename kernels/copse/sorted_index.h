// The layout of a sorted_index and its searches. Read once for each width of word: see portable.h.
//
// A search first passes splitters, which cut the sorted keys into segments of equal length. In a
// compact index it then descends a tree of eight-key nodes. Otherwise each segment has a link: a
// linear scale that gives each key a bucket of 32 bytes and a 16-bit fraction within it.
// A bucket is one of
//   a leaf:  the rank of its first key, then what the index's kind of leaves holds, padded with
//   ones; a link:  where more keys fell in it, a finer scale for just those; a fork:  where not
//   very many more fell in it and the fractions are exact, the last fraction of
//            each of the full leaves that share them;
//   a run:   where links are no help or too deep, the keys' ranks, to be searched in the tree.
//
// The parts are found by their offsets from the header, so an index can be moved as it is.
#include <copse/query.h>
#include <copse/word.h>

#undef COPSE_INDEX
// A layout that holds sorted indexes reads this file under a name of its own.
#ifdef COPSE_SORTED_INDEX_AS
#define COPSE_INDEX COPSE_SORTED_INDEX_AS
#else
#define COPSE_INDEX copse_sorted_index
#endif

// Up to 14 fractions, in order.
#define COPSE_FRACTION_LEAVES 0U
#define COPSE_LEAF_KEYS 14U
// Up to 4 fractions, and what would take another read: for narrow keys the 5 rows from the rank
// before, and for 64-bit keys the low half of each.
#define COPSE_SHORT_LEAVES 1U
#define COPSE_SHORT_LEAF_KEYS 4U
// Up to 7 narrow keys themselves, where they are too far apart for fractions to be exact.
#define COPSE_KEY_LEAVES 2U
#define COPSE_KEY_LEAF_KEYS 7U

// A kernel that is built for one index on a GPU can know its shape. Where the number of its
// loads bounds it rather than their latency, it reads a bucket's second half only when it must.
#ifdef COPSE_FIXED_STEPS
#define COPSE_STEPS(index) COPSE_FIXED_STEPS
#define COPSE_LEAVES(index) COPSE_FIXED_LEAVES
#define COPSE_READS_HALVES                   \
  (COPSE_FIXED_LEAVES == COPSE_KEY_LEAVES || \
   (COPSE_FIXED_LEAVES == COPSE_FRACTION_LEAVES && COPSE_FIXED_STEPS != 0))
#define COPSE_IF_NEEDED(condition) if (COPSE_READS_HALVES ? (condition) : true)
#else
#define COPSE_STEPS(index) (index)->steps
#define COPSE_LEAVES(index) (index)->leaves
#define COPSE_IF_NEEDED(condition)
#endif

#ifdef COPSE_PLAIN_SEARCH
#define COPSE_LEVEL_LOOP _Pragma("unroll 1")
#else
#define COPSE_LEVEL_LOOP
#endif

// 8^11 exceeds the largest number of keys.
#define COPSE_TREE_LEVELS 11

// A link is {~(2 * its first bucket), its first key less its parent's, its last bucket << 8 |
// shift, scale}, then its first key, which is needed only below a parent with a shift. A fork is
// ~(2 * its first leaf + 1), then fractions as in a leaf. A run is {npos, 0, its first rank, its
// end}, then its first key. So a bucket that is no leaf starts with a number above every rank.
typedef struct {
  copse_quad head;
  union {
    copse_quad fractions;
    COPSE_WORD first;
  } tail;
} COPSE_OWN(bucket);

// The splitters follow at this offset, in Eytzinger order: the children of i are 2i and 2i + 1.
// Then come the heads of the segments' links, whose parent starts at zero, and their first keys.
#define COPSE_SPLITTERS_AT 256

typedef struct __attribute__((aligned(16))) {
  copse_u32 size;
  // There are 2^steps segments, some of them empty.
  copse_u32 steps;
  copse_u32 links_at;
  copse_u32 leaves;
  // If compact, a segment has 2^segment_shift keys: one node of the tree, or two.
  copse_u32 segment_shift;
  COPSE_WORD largest;
  // Set only in a copy in local memory.
  copse_u64 origin;
  // Zero if compact.
  copse_u64 buckets_at;
  // Zero if each key's row is its rank.
  copse_u64 rows_at;
  // Level 0 has the keys, and each other the last key of every node below, padded to whole nodes.
  copse_u64 levels_at[COPSE_TREE_LEVELS];
} COPSE_OWN(header);

// By way of an integer, since the part of a very large index lies in an allocation of its own.
COPSE_FUNCTION const COPSE_GLOBAL void* COPSE_OWN(part_at)(const COPSE_NEAR COPSE_OWN(header) *
                                                               index,
                                                           copse_u64 offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return (const COPSE_GLOBAL void*)(COPSE_ORIGIN(index) + offset);
}

COPSE_FUNCTION const COPSE_GLOBAL COPSE_WORD* COPSE_OWN(tree_level)(
    const COPSE_NEAR COPSE_OWN(header) * index, copse_u32 level) {
  return (const COPSE_GLOBAL COPSE_WORD*)COPSE_OWN(part_at)(index, index->levels_at[level]);
}

COPSE_FUNCTION bool COPSE_OWN(is_leaf)(const COPSE_NEAR COPSE_OWN(header) * index,
                                       copse_quad head) {
  return head.x <= index->size;
}

// Whether it is a link or a fork.
COPSE_FUNCTION bool COPSE_OWN(leads_on)(const COPSE_NEAR COPSE_OWN(header) * index,
                                        copse_quad head) {
  return !COPSE_OWN(is_leaf)(index, head) && head.x != COPSE_NPOS;
}

// Of a bucket that is no leaf.
COPSE_FUNCTION bool COPSE_OWN(is_fork)(copse_quad head) { return head.x % 2 == 0; }

// The low bits of a key's distance from the link's first that its scale ignores.
COPSE_FUNCTION copse_u32 COPSE_OWN(shift_of)(copse_quad link) {
  return sizeof(COPSE_WORD) == 4 ? 0 : link.z & 0xFF;
}

COPSE_FUNCTION const COPSE_GLOBAL COPSE_OWN(bucket) *
    COPSE_OWN(bucket_under)(const COPSE_NEAR COPSE_OWN(header) * index, copse_quad link,
                            copse_u32 number) {
  return (const COPSE_GLOBAL COPSE_OWN(bucket)*)COPSE_OWN(part_at)(index, index->buckets_at) +
         (~link.x / 2 + number);
}

#include <copse/node_search.h>

// The segment that holds the first key that is not less.
COPSE_FUNCTION copse_u32 COPSE_OWN(split)(const COPSE_NEAR COPSE_OWN(header) * index,
                                          COPSE_WORD key) {
  const COPSE_NEAR COPSE_WORD* splitters =
      (const COPSE_NEAR COPSE_WORD*)((const COPSE_NEAR char*)index + COPSE_SPLITTERS_AT);
  copse_u32 at = 1;
  COPSE_LEVEL_LOOP for (copse_u32 step = 0; step < COPSE_STEPS(index); ++step) {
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
  link.tail.first = sizeof(COPSE_WORD) == 4 ? COPSE_FILLED(link.head.y) : firsts[segment];
  return link;
}

// The rank of the first key that is not less, which must lie under the given node.
COPSE_FUNCTION copse_u32 COPSE_OWN(descend)(const COPSE_NEAR COPSE_OWN(header) * index,
                                            copse_u32 level, copse_u32 node, COPSE_WORD key) {
  COPSE_LEVEL_LOOP do {
    const copse_u32 first = 8 * node;
    node = first + COPSE_OWN(less_of_eight)(COPSE_OWN(tree_level)(index, level) + first, key);
  }
  while (level-- != 0)
    ;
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
  const copse_u32 shift = COPSE_OWN(shift_of)(link);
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
  // A pair of fractions is below this if the later one is less.
  const copse_u32 threshold = fraction << 16;
  const bool in_second_half = tail.x < threshold;
  const copse_u32 middle = in_second_half ? tail.z : head.z;
  const bool in_second_quarter = middle < threshold;
  const copse_u32 near =
      in_second_quarter ? (in_second_half ? tail.w : head.w) : (in_second_half ? tail.y : head.y);
  const bool in_second_pair = near < threshold;
  const copse_u32 pair = !in_second_pair      ? near
                         : !in_second_quarter ? middle
                         : !in_second_half    ? tail.x
                                              : 0xFFFFFFFFU;
  const bool later = pair << 16 < threshold;
  *next = later ? pair >> 16 : pair & 0xFFFF;
  return (in_second_half ? 8U : 0U) + (in_second_quarter ? 4U : 0U) + (in_second_pair ? 2U : 0U) +
         (later ? 1U : 0U);
}

// The same for a leaf of keys.
COPSE_FUNCTION copse_u32 COPSE_OWN(search_key_leaf)(copse_quad head, copse_quad tail, copse_u32 key,
                                                    copse_u32* next) {
  const copse_u32 keys[COPSE_KEY_LEAF_KEYS] = {head.y, head.z, head.w, tail.x,
                                               tail.y, tail.z, tail.w};
  copse_u32 less = COPSE_KEY_LEAF_KEYS;
  *next = ~key;
  COPSE_UNROLL for (copse_u32 slot = COPSE_KEY_LEAF_KEYS; slot != 0; --slot) {
    less = keys[slot - 1] < key ? less : slot - 1;
    *next = keys[slot - 1] < key ? *next : keys[slot - 1];
  }
  return less;
}

COPSE_FUNCTION copse_u32 COPSE_OWN(part_of)(copse_quad four, copse_u32 which) {
  return which == 0 ? four.x : which == 1 ? four.y : which == 2 ? four.z : four.w;
}

COPSE_FUNCTION copse_u32 COPSE_OWN(search_run)(const COPSE_NEAR COPSE_OWN(header) * index,
                                               copse_u32 begin, copse_u32 end, COPSE_WORD key) {
  if (COPSE_LESS(COPSE_OWN(tree_level)(index, 0)[end - 1], key)) {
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
  if (COPSE_LESS(index->largest, key) | (size == 0)) {
    return equal_only ? COPSE_NPOS : size;
  }
  const copse_u32 segment = COPSE_OWN(split)(index, key);
  copse_u32 rank = 0;
  if (index->buckets_at == 0) {
    const copse_u32 level = index->segment_shift / 3;
    copse_u32 node = segment;
    if (index->segment_shift % 3 != 0) {
      node *= 2;
      node += COPSE_LESS(COPSE_OWN(tree_level)(index, level)[node], key) ? 1U : 0U;
    }
    rank = COPSE_OWN(descend)(index, level - 1, node, key);
  } else {
    COPSE_OWN(bucket) at = COPSE_OWN(segment_link)(index, segment);
    const copse_quad padding = {~0U, ~0U, ~0U, ~0U};
    const copse_u32 low_bits = COPSE_W(copse_bits_from)(key, 0);
    const bool has_keys = sizeof(COPSE_WORD) == 4 ? COPSE_LEAVES(index) == COPSE_KEY_LEAVES : false;
    const bool short_leaves = COPSE_LEAVES(index) == COPSE_SHORT_LEAVES;
    COPSE_WORD first = at.tail.first;
    COPSE_OWN(place) spot = COPSE_OWN(place_in)(at.head, first, key);
    bool shifted = COPSE_OWN(shift_of)(at.head) != 0;
    copse_u32 next = 0;
    for (;;) {
      const COPSE_GLOBAL COPSE_OWN(bucket)* chosen =
          COPSE_OWN(bucket_under)(index, at.head, spot.bucket);
      at.head = chosen->head;
      at.tail.fractions = padding;
      const bool forks = COPSE_OWN(is_fork)(at.head);
      const bool searched = COPSE_OWN(is_leaf)(index, at.head) | forks;
      COPSE_IF_NEEDED(searched ? at.head.w < (has_keys ? low_bits : spot.fraction << 16)
                               : shifted | (at.head.x == COPSE_NPOS)) {
        at.tail.fractions = chosen->tail.fractions;
      }
      if (!COPSE_OWN(leads_on)(index, at.head)) {
        break;
      }
      if (searched && COPSE_LEAVES(index) == COPSE_FRACTION_LEAVES) {
        spot.bucket = COPSE_OWN(search_leaf)(at.head, at.tail.fractions, spot.fraction, &next);
      } else {
        // Using a short leaf's second half here keeps the compiler from putting off its load, by
        // which time the cache has lost it.
        first = (shifted | short_leaves) ? at.tail.first : COPSE_PLUS(first, at.head.y);
        spot = COPSE_OWN(place_in)(at.head, first, key);
        shifted = COPSE_OWN(shift_of)(at.head) != 0;
      }
    }

    if (COPSE_OWN(is_leaf)(index, at.head)) {
      if (has_keys) {
        rank = at.head.x + COPSE_OWN(search_key_leaf)(at.head, at.tail.fractions, low_bits, &next);
        return equal_only && next != low_bits ? COPSE_NPOS : rank;
      }
      leaf->head = at.head;
      leaf->tail.fractions = at.tail.fractions;
      if (short_leaves) {
        at.head.w = ~0U;
        at.tail.fractions = padding;
      }
      rank = at.head.x + COPSE_OWN(search_leaf)(at.head, at.tail.fractions, spot.fraction, &next);
      if (next != spot.fraction || spot.exact) {
        return equal_only && next != spot.fraction ? COPSE_NPOS : rank;
      }
      const bool has_lows = sizeof(COPSE_WORD) == 8 ? short_leaves : false;
      if (has_lows && spot.close) {
        const copse_u32 ahead =
            COPSE_OWN(part_of)(leaf->tail.fractions, rank - at.head.x) - low_bits;
        if (ahead < 0x80000000U) {
          return equal_only && ahead != 0 ? COPSE_NPOS : rank;
        }
      }
      // The keys must settle a tie. Those of the next bucket are all greater.
      for (const COPSE_GLOBAL COPSE_WORD* keys = COPSE_OWN(tree_level)(index, 0);; ++rank) {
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
  return equal_only && !COPSE_EQUAL(COPSE_OWN(tree_level)(index, 0)[rank], key) ? COPSE_NPOS : rank;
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
  *key = COPSE_OWN(tree_level)(index, 0)[position];
  return index->rows_at != 0
             ? ((const COPSE_GLOBAL copse_row*)COPSE_OWN(part_at)(index, index->rows_at))[position]
             : position;
}

COPSE_FUNCTION copse_u32 COPSE_OWN(answer)(const COPSE_NEAR COPSE_OWN(header) * index,
                                           copse_u32 query, COPSE_WORD key) {
#ifndef COPSE_PLAIN_SEARCH
  if (query == COPSE_COUNT) {
    return COPSE_OWN(count_range)(index, key, key);
  }
#endif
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
  const bool has_rows = sizeof(COPSE_WORD) == 4 ? COPSE_LEAVES(index) == COPSE_SHORT_LEAVES : false;
  if (has_rows && leaf.head.x != COPSE_NPOS && slot <= COPSE_SHORT_LEAF_KEYS) {
    return slot == 0 ? leaf.head.w : COPSE_OWN(part_of)(leaf.tail.fractions, slot - 1);
  }
  return COPSE_OWN(entry)(index, position, &key);
}

// What a search for `key` is likely to wait for: first its bucket, and second the one behind that,
// or the key that settles a tie. The index must have buckets.
COPSE_FUNCTION const COPSE_GLOBAL void* COPSE_OWN(miss)(const COPSE_NEAR COPSE_OWN(header) * index,
                                                        COPSE_WORD key, bool second) {
  const COPSE_OWN(bucket) link = COPSE_OWN(segment_link)(index, COPSE_OWN(split)(index, key));
  const COPSE_OWN(place) spot = COPSE_OWN(place_in)(link.head, link.tail.first, key);
  const COPSE_GLOBAL COPSE_OWN(bucket)* at = COPSE_OWN(bucket_under)(index, link.head, spot.bucket);
  if (!second || at->head.x == COPSE_NPOS) {
    return at;
  }
  copse_u32 next = 0;
  if (COPSE_OWN(is_leaf)(index, at->head)) {
    if (spot.exact || COPSE_LEAVES(index) != COPSE_FRACTION_LEAVES) {
      return at;
    }
    return COPSE_OWN(tree_level)(index, 0) + at->head.x +
           COPSE_OWN(search_leaf)(at->head, at->tail.fractions, spot.fraction, &next);
  }
  return COPSE_OWN(bucket_under)(
      index, at->head,
      COPSE_OWN(is_fork)(at->head)
          ? COPSE_OWN(search_leaf)(at->head, at->tail.fractions, spot.fraction, &next)
          : COPSE_OWN(place_in)(at->head, at->tail.first, key).bucket);
}

#define COPSE_FACE_sorted_index(name, type, bits, codec)          \
  COPSE_FACE_ORDERED(copse_sorted_index, name, type, bits, codec) \
  COPSE_FACE_RANKED(copse_sorted_index, name, type, bits, codec)

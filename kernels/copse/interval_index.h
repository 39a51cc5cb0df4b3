// The layout of an interval_index and its searches. Read once for each width of word: see
// portable.h.
//
// Intervals are held closed. A sorted index of their low ends and one of their high ends count
// those that meet a query. A listing has the intervals by low end, with a tree whose every node
// has the highest end of eight below it, so a search can skip all that end too early.
// The parts are found by their offsets from the header.
#include <copse/query.h>
#include <copse/word.h>

#ifdef __cplusplus
#define COPSE_ENDS(name) sorted_index_layout<Word>::name
#define COPSE_ENDS_HEADER typename sorted_index_layout<Word>::header
#else
#define COPSE_SORTED_INDEX_AS copse_interval_ends
#include <copse/sorted_index.h>
#undef COPSE_SORTED_INDEX_AS
#define COPSE_ENDS(name) COPSE_W(copse_interval_ends_##name)
#define COPSE_ENDS_HEADER COPSE_ENDS(header)
#endif

#undef COPSE_INDEX
#define COPSE_INDEX copse_interval_index

typedef struct {
  copse_u64 tree_at;
  copse_u64 rows_at;
} COPSE_OWN(listing);

typedef struct {
  copse_u32 size;
  // Those that are not empty. The others follow them in `by_row`, with their one end.
  copse_u32 live;
  copse_u64 half_open;
  copse_u64 lows_at;
  copse_u64 highs_at;
  // Of equal low ends, one has the lower row first, and the other the innermost last.
  COPSE_OWN(listing) by_row;
  COPSE_OWN(listing) by_depth;
  // In words, from a tree's start. Level 0 has the high ends, and each other only full nodes.
  copse_u64 level_starts[COPSE_TREE_LEVELS];
} COPSE_OWN(header);

COPSE_FUNCTION const COPSE_GLOBAL void* COPSE_OWN(part_at)(const COPSE_GLOBAL COPSE_OWN(header) *
                                                               index,
                                                           copse_u64 offset) {
  return (const COPSE_GLOBAL char*)index + offset;
}

COPSE_FUNCTION const COPSE_GLOBAL COPSE_ENDS_HEADER* COPSE_OWN(ends_at)(
    const COPSE_GLOBAL COPSE_OWN(header) * index, copse_u64 offset) {
  return (const COPSE_GLOBAL COPSE_ENDS_HEADER*)COPSE_OWN(part_at)(index, offset);
}

COPSE_FUNCTION const COPSE_GLOBAL COPSE_WORD* COPSE_OWN(level_of)(
    const COPSE_GLOBAL COPSE_OWN(header) * index, COPSE_OWN(listing) listed, copse_u32 level) {
  return (const COPSE_GLOBAL COPSE_WORD*)COPSE_OWN(part_at)(index, listed.tree_at) +
         index->level_starts[level];
}

COPSE_FUNCTION copse_row COPSE_OWN(row_in)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                           COPSE_OWN(listing) listed, copse_u32 position) {
  return ((const COPSE_GLOBAL copse_row*)COPSE_OWN(part_at)(index, listed.rows_at))[position];
}

#include <copse/reach_tree.h>

// The last position before `end` whose interval ends at `point` or later, or npos.
COPSE_FUNCTION copse_u32 COPSE_OWN(last_reaching)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                                  COPSE_OWN(listing) listed, copse_u32 end,
                                                  COPSE_WORD point) {
  return COPSE_OWN(last_at_least)(COPSE_OWN(level_of)(index, listed, 0), index->level_starts, end,
                                  point);
}

// The number of intervals that start before the key, and that do not start after it.
COPSE_FUNCTION copse_u32 COPSE_OWN(rank)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                         COPSE_WORD key) {
  return COPSE_ENDS(rank)(COPSE_OWN(ends_at)(index, index->lows_at), key);
}

COPSE_FUNCTION copse_u32 COPSE_OWN(upper_rank)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                               COPSE_WORD key) {
  return COPSE_ENDS(upper_rank)(COPSE_OWN(ends_at)(index, index->lows_at), key);
}

// The number that end before it.
COPSE_FUNCTION copse_u32 COPSE_OWN(ended)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                          COPSE_WORD key) {
  return COPSE_ENDS(rank)(COPSE_OWN(ends_at)(index, index->highs_at), key);
}

// The number that meet a query. All that end before it also start before its end.
COPSE_FUNCTION copse_u32 COPSE_OWN(count_range)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                                COPSE_WORD low, COPSE_WORD high) {
  const bool half_open = index->half_open != 0;
  if (half_open ? !COPSE_LESS(low, high) : COPSE_LESS(high, low)) {
    return 0;
  }
  const COPSE_WORD last = half_open ? COPSE_MINUS(high, COPSE_PLUS(COPSE_FILLED(0), 1)) : high;
  return COPSE_OWN(upper_rank)(index, last) - COPSE_OWN(ended)(index, low);
}

// The innermost of those that start at `last` or before, and end at `first` or later.
COPSE_FUNCTION copse_row COPSE_OWN(innermost_of)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                                 COPSE_WORD first, COPSE_WORD last) {
  const copse_u32 position =
      COPSE_OWN(last_reaching)(index, index->by_depth, COPSE_OWN(upper_rank)(index, last), first);
  return position == COPSE_NPOS ? COPSE_NPOS : COPSE_OWN(row_in)(index, index->by_depth, position);
}

// Its one query: the innermost interval that holds the point.
COPSE_FUNCTION copse_u32 COPSE_OWN(answer)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                           copse_u32 query, COPSE_WORD point) {
  (void)query;
  return COPSE_OWN(innermost_of)(index, point, point);
}

// The row and the low end at a position of `by_row`.
COPSE_FUNCTION copse_row COPSE_OWN(entry)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                          copse_u32 position, COPSE_WORD* key) {
  *key = COPSE_LARGEST;
  if (position < index->live) {
    COPSE_ENDS(entry)(COPSE_OWN(ends_at)(index, index->lows_at), position, key);
  }
  return COPSE_OWN(row_in)(index, index->by_row, position);
}

#define COPSE_FACE_interval_index(name, type, bits, codec)                        \
  COPSE_FACE_TYPE(name, type, bits, codec)                                        \
  COPSE_FACE_QUERY(copse_interval_index, name, type, bits, innermost, COPSE_FIND) \
  COPSE_FACE_COUNT(copse_interval_index, name, type, bits, count_overlaps)

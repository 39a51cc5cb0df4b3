// Builds and lists copse/interval_index.h, which comes before this file.
#include <algorithms/expand.h>
#include <copse/codec.h>

#define ONE COPSE_PLUS(COPSE_FILLED(0), 1)

// Gives closed intervals of words, flagged LIVE or HOLLOW, and the first row that is reversed.
kernel void close_intervals(const global COPSE_WORD* lows, const global COPSE_WORD* highs,
                            ulong count, uint codec, uint half_open, global COPSE_WORD* low_words,
                            global COPSE_WORD* high_words, global uchar* flags,
                            global uint* reversed) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const COPSE_WORD low = COPSE_ENCODE(lows[i], codec);
  const COPSE_WORD high = COPSE_ENCODE(highs[i], codec);
  const bool hollow = half_open && COPSE_EQUAL(low, high);
  low_words[i] = low;
  high_words[i] = half_open && !hollow ? COPSE_MINUS(high, ONE) : high;
  flags[i] = hollow ? HOLLOW : LIVE;
  if (COPSE_LESS(high, low)) {
    atomic_min(reversed, (uint)i);
  }
}

kernel void reverse_rows(const global uint* rows, ulong count, global uint* reversed) {
  if (COPSE_ITEM < count) {
    reversed[count - 1 - COPSE_ITEM] = rows[COPSE_ITEM];
  }
}

// Level 0 comes from the rows' high ends, and each other from the one below.
kernel void fill_level(global COPSE_OWN(header) * index, uint by_depth, uint level, ulong count,
                       const global COPSE_WORD* high_words) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const COPSE_OWN(listing) listed = by_depth ? index->by_depth : index->by_row;
  ((global COPSE_WORD*)COPSE_OWN(level_of)(index, listed, level))[i] =
      level == 0
          ? high_words[COPSE_OWN(row_in)(index, listed, (uint)i)]
          : COPSE_OWN(highest_of_eight)(COPSE_OWN(level_of)(index, listed, level - 1) + 8 * i);
}

// The intervals as they were given.
kernel void restore_intervals(const global COPSE_OWN(header) * index, uint codec,
                              global COPSE_WORD* lows, global COPSE_WORD* highs) {
  if (COPSE_ITEM >= index->size) {
    return;
  }
  const uint i = (uint)COPSE_ITEM;
  COPSE_WORD low;
  const uint row = COPSE_OWN(entry)(index, i, &low);
  const COPSE_WORD last = COPSE_OWN(level_of)(index, index->by_row, 0)[i];
  lows[row] = COPSE_DECODE(i < index->live ? low : last, codec);
  highs[row] = COPSE_DECODE(COPSE_PLUS(last, i < index->live && index->half_open ? 1 : 0), codec);
}

// See src/index/interval_index/between.hpp.
COPSE_FUNCTION uint count_between(const global COPSE_OWN(header) * index, COPSE_WORD first,
                                  COPSE_WORD last) {
  return COPSE_OWN(upper_rank)(index, last) - COPSE_OWN(ended)(index, first);
}

kernel void answer_between(const global COPSE_OWN(header) * index, uint codec, uint query,
                           const global COPSE_WORD* firsts, const global COPSE_WORD* lasts,
                           ulong count, global uint* answers) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const COPSE_WORD first = COPSE_ENCODE(firsts[i], codec);
    const COPSE_WORD last = COPSE_ENCODE(lasts[i], codec);
    answers[i] = query == COPSE_FIND ? COPSE_OWN(innermost_of)(index, first, last)
                                     : count_between(index, first, last);
  }
}

// A query's matches are `earlier` ones that start before it, and then a run from `firsts` on.
kernel void measure_overlaps(const global COPSE_OWN(header) * index, uint codec,
                             const global COPSE_WORD* lows, const global COPSE_WORD* highs,
                             ulong count, uint between, global uint* firsts, global uint* earlier,
                             global ulong* lengths) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const COPSE_WORD low = COPSE_ENCODE(lows[i], codec);
    const COPSE_WORD high = COPSE_ENCODE(highs[i], codec);
    const uint length =
        between ? count_between(index, low, high) : COPSE_OWN(count_range)(index, low, high);
    const uint first = length == 0 ? 0 : COPSE_OWN(rank)(index, low);
    firsts[i] = first;
    earlier[i] = length == 0 ? 0 : first - COPSE_OWN(ended)(index, low);
    lengths[i] = length;
  }
}

kernel void list_earlier(const global COPSE_OWN(header) * index, uint codec,
                         const global COPSE_WORD* lows, ulong count, const global uint* firsts,
                         const global uint* earlier, const global ulong* offsets,
                         global uint* rows) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const COPSE_WORD low = COPSE_ENCODE(lows[i], codec);
  uint position = firsts[i];
  for (uint left = earlier[i]; left != 0; --left) {
    position = COPSE_OWN(last_reaching)(index, index->by_row, position, low);
    rows[offsets[i] + left - 1] = COPSE_OWN(row_in)(index, index->by_row, position);
  }
}

// One work-item for each match.
kernel void list_runs(const global COPSE_OWN(header) * index, ulong count,
                      const global uint* firsts, const global uint* earlier,
                      const global ulong* offsets, ulong matches, global uint* rows) {
  const ulong i = COPSE_ITEM;
  if (i < matches) {
    const ulong query = range_holding(offsets, count, i);
    const uint within = (uint)(i - offsets[query]);
    if (within >= earlier[query]) {
      rows[i] = COPSE_OWN(row_in)(index, index->by_row, firsts[query] + within - earlier[query]);
    }
  }
}

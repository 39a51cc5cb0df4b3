// The codes of intervals, and their clusters.
#include <algorithms/select.h>
#include <table/distances.h>
#include <table/timeline.h>

#define FLAGGED(mask, i) ((mask) && (mask)[i] != 0)

// See `interval_codes` in src/table/intervals.hpp. The high ends are in the type of the low ones:
// `rounded` flags those that lost something there, and `below` those that are less than all of it.
kernel void code_intervals(const global uint* of_key, const global uchar* nulls,
                           const global void* lows, const global void* highs,
                           const global uchar* below, const global uchar* rounded, ulong count,
                           uint type, uint empty_offset, global uint* restrict codes,
                           global uint* first_reversed) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const ulong low = word_at(lows, i, type);
  const ulong high = word_at(highs, i, type);
  const uint code = CODE(of_key, i);
  const bool known = code != COPSE_NPOS && !FLAGGED(nulls, i) && !is_nan_word(max(low, high), type);
  const bool reversed = high < low || FLAGGED(below, i);
  const bool empty = high == low && !FLAGGED(rounded, i);
  codes[i] = !known || reversed ? COPSE_NPOS : code + (empty ? empty_offset : 0);
  if (known && reversed && first_reversed) {
    atomic_min(first_reversed, (uint)i);
  }
}

// The low ends and the high ends are each in their own order. A cluster ends after k intervals just
// if the k-th high end is more than the gap before the next low end.
kernel void flag_gaps(const global uint* codes, const global ulong* lows, const global ulong* highs,
                      ulong count, uint type, ulong gap, global uchar* restrict flags) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    flags[i] = i + 1 < count &&
               (codes[i] != codes[i + 1] ||
                (highs[i] < lows[i + 1] && distance_between(highs[i], lows[i + 1], type) > gap));
  }
}

kernel void number_clusters(const global uint* codes, const global uint* rows,
                            const global ulong* marks, const global ulong* starts, ulong count,
                            global uint* restrict clusters) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    clusters[ROW_AT(rows, i)] =
        codes[i] == COPSE_NPOS ? COPSE_NPOS : (uint)marked_before(marks, starts, i);
  }
}

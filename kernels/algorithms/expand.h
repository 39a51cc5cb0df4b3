// Offsets cut a column into ranges. Work is shared out evenly by giving each work-item a place in
// the column, from which it finds its range.
#ifndef COPSE_EXPAND_H
#define COPSE_EXPAND_H

#include <copse/portable.h>

// The last of the ranges that starts at `place` or before it, which skips empty ones.
COPSE_FUNCTION ulong range_holding(const global ulong* offsets, ulong ranges, ulong place) {
  ulong range = 0;
  for (ulong left = ranges; left > 1; left -= left / 2) {
    range += offsets[range + left / 2] <= place ? left / 2 : 0;
  }
  return range;
}

// The same, for a place that is not before the range `known`. It is quick if that is near.
COPSE_FUNCTION ulong next_range(const global ulong* offsets, ulong ranges, ulong place,
                                ulong known) {
  if (place < offsets[known + 1]) {
    return known;
  }
  return place < offsets[known + 2] ? known + 1 : range_holding(offsets, ranges, place);
}

#endif

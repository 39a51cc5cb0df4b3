// Rows in order of code and time, as src/table/timeline.hpp has them. Null `codes` are all zero,
// and null `rows` mean that each row is its place.
#ifndef COPSE_TIMELINE_H
#define COPSE_TIMELINE_H

#include <column/numbers.h>
#include <copse/query.h>

#define CODE(codes, i) ((codes) ? (codes)[i] : 0)
#define ROW_AT(rows, place) ((rows) ? (rows)[place] : (uint)(place))

COPSE_FUNCTION ulong word_at(const global void* times, ulong i, uint type) {
  return type < COPSE_U64 ? copse_encode_part_32(((const global uint*)times)[i], type)
                          : copse_encode_part_64(((const global ulong*)times)[i], type);
}

// The first place from `first` to `end` whose time is at least `word`, or with `beyond` is greater.
COPSE_FUNCTION uint first_place_from(const global ulong* times, uint first, uint end, ulong word,
                                     bool beyond) {
  if (beyond && word == ULONG_MAX) {
    return max(first, end);
  }
  const ulong least = word + beyond;
  ROLLED while (first < end) {
    const uint middle = first + (end - first) / 2;
    const bool before = times[middle] < least;
    first = before ? middle + 1 : first;
    end = before ? end : middle;
  }
  return first;
}

// As in timeline.hpp.
#define LEG 64U

// In a launch of `sweep_items()`, a CPU's work-item takes a whole leg, and keeps what neighbours
// share.
#define PLACES_PER_ITEM (ITEMS == 1 ? LEG : 1U)

COPSE_FUNCTION uint places_at(ulong first, uint count) {
  return ITEMS == 1 ? min(LEG, count - (uint)first) : 1;
}

// A tour visits the places in legs, in the order of their first rows. If the rows of each code
// rise, the work-items that run together then read and write rows that fit the cache. The place may
// be past the end.
COPSE_FUNCTION ulong toured_place(const global uint* tour, ulong item, uint count) {
  return tour && item / LEG * LEG < count ? (ulong)tour[item / LEG] * LEG + item % LEG : item;
}

#endif

// A selection of rows: for each 64 of them, a word of marks and the number of marks before it.
#ifndef COPSE_SELECT_H
#define COPSE_SELECT_H

#include <copse/portable.h>

COPSE_FUNCTION bool is_marked(const global ulong* marks, ulong row) {
  return (marks[row / 64] >> row % 64) % 2 != 0;
}

// The number of marked rows before this one.
COPSE_FUNCTION ulong marked_before(const global ulong* marks, const global ulong* starts,
                                   ulong row) {
  return starts[row / 64] + popcount(marks[row / 64] & ((1UL << row % 64) - 1));
}

// Of the rows from `first` to `end`, which may be the number of all. Null `marks` have none.
COPSE_FUNCTION uint unmarked_within(const global ulong* marks, const global ulong* starts,
                                    uint first, uint end) {
  return !marks || first == end ? end - first
                                : end - first - is_marked(marks, end - 1) -
                                      (uint)(marked_before(marks, starts, end - 1) -
                                             marked_before(marks, starts, first));
}

#endif

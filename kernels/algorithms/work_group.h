// What the ITEMS work-items of a work-group do together. On a CPU, ITEMS is 1.
#ifndef COPSE_WORK_GROUP_H
#define COPSE_WORK_GROUP_H

#include <copse/portable.h>

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void

// A CPU's work-item has a long share, whose loops are better left rolled.
#if ITEMS == 1
#define SHARE_UNROLL
#else
#define SHARE_UNROLL COPSE_UNROLL
#endif

#define SUM_ROW 16
#define SUM_ROWS ((ITEMS + SUM_ROW - 1) / SUM_ROW)

typedef struct {
  ulong values[ITEMS];
  ulong rows[SUM_ROWS];
} sum_space;

// A file that sums anything but integers defines this first.
#ifndef GROUP_SUM
#define GROUP_SUM(a, b, type) ((a) + (b))
#endif

// Sums the first `count` of a row in pairs, which keeps the error of floats small.
COPSE_FUNCTION ulong sum_of_row(const local ulong* row, uint count, uint type) {
  ulong sums[SUM_ROW];
  COPSE_UNROLL for (uint i = 0; i < SUM_ROW; ++i) { sums[i] = i < count ? row[i] : 0; }
  COPSE_UNROLL for (uint step = SUM_ROW / 2; step != 0; step /= 2) {
    COPSE_UNROLL for (uint i = 0; i < step; ++i) {
      sums[i] = GROUP_SUM(sums[i], sums[i + step], type);
    }
  }
  return sums[0];
}

// The sum of the values of the earlier work-items. All must call it, and pass a barrier before they
// use the same space again.
COPSE_FUNCTION ulong typed_sum_before(local sum_space* space, ulong value, uint type) {
  if (ITEMS == 1) {
    return 0;
  }
  const uint item = get_local_id(0);
  const uint row = item / SUM_ROW;
  space->values[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong in_row = sum_of_row(space->values + row * SUM_ROW, item % SUM_ROW, type);
  if (item % SUM_ROW == SUM_ROW - 1) {
    space->rows[row] = GROUP_SUM(in_row, value, type);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return GROUP_SUM(sum_of_row(space->rows, row % SUM_ROW, type), in_row, type);
}

COPSE_FUNCTION ulong sum_before(local sum_space* space, ulong value) {
  return typed_sum_before(space, value, 0);
}

#endif

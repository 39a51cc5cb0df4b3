// What the ITEMS work-items of a work-group do together. On a CPU, ITEMS is 1.
#ifndef COPSE_WORK_GROUP_H
#define COPSE_WORK_GROUP_H

#include <copse/portable.h>

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void

#define SUM_ROW 16
#define SUM_ROWS ((ITEMS + SUM_ROW - 1) / SUM_ROW)

typedef struct {
  ulong values[ITEMS];
  ulong rows[SUM_ROWS];
} sum_space;

// The sum of the values of the earlier work-items. All must call it, and pass a barrier before they
// use the same space again.
COPSE_FUNCTION ulong sum_before(local sum_space* space, ulong value) {
  const uint item = get_local_id(0);
  const uint row = item / SUM_ROW;
  space->values[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  ulong before = 0;
  COPSE_UNROLL for (uint other = 0; other < SUM_ROW - 1; ++other) {
    before += other < item % SUM_ROW ? space->values[row * SUM_ROW + other] : 0;
  }
  if (item % SUM_ROW == SUM_ROW - 1) {
    space->rows[row] = before + value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  COPSE_UNROLL for (uint other = 0; other < SUM_ROWS - 1; ++other) {
    before += other < row ? space->rows[other] : 0;
  }
  return before;
}

#endif

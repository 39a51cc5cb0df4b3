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

typedef struct {
  ulong totals[ITEMS];
} sum_space;

// A file that sums anything but integers defines this first.
#ifndef GROUP_SUM
#define GROUP_SUM(a, b, type) ((a) + (b))
#endif

// The sum of the values of the earlier work-items. All must call it, and pass a barrier before they
// use the same space again. Each step joins four blocks, whose last work-items hold their totals;
// so few steps keep the error of floats small.
COPSE_FUNCTION ulong typed_sum_before(local sum_space* space, ulong value, uint type) {
  const uint item = get_local_id(0);
  ulong before = 0;
  COPSE_UNROLL for (uint block = 1; block < ITEMS; block *= 4) {
    if (item % block == block - 1) {
      space->totals[item] = GROUP_SUM(before, value, type);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint earlier = item / block % 4;
    const local ulong* first = space->totals + item / block / 4 * 4 * block + block - 1;
    const ulong two = GROUP_SUM(earlier > 0 ? first[0] : 0, earlier > 1 ? first[block] : 0, type);
    before = GROUP_SUM(two, GROUP_SUM(earlier > 2 ? first[2 * block] : 0, before, type), type);
  }
  return before;
}

COPSE_FUNCTION ulong sum_before(local sum_space* space, ulong value) {
  return typed_sum_before(space, value, 0);
}

#endif

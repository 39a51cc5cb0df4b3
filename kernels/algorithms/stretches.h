// A pass in which each work-group takes one stretch of the rows, as `stretches` in
// src/launch/stretches.hpp cuts them.
#ifndef COPSE_STRETCHES_H
#define COPSE_STRETCHES_H

#include <algorithms/work_group.h>

typedef struct {
  uint count;
  uint per_group;
} stretches;

// The rows of one work-item: every ITEMS-th from `first` to `last`, which is below 2^31.
typedef struct {
  uint first;
  uint last;
} stretch;

#define OWN_STRETCH(all)                                                    \
  (stretch) {                                                               \
    (uint) get_group_id(0) * (all).per_group + (uint)get_local_id(0),       \
        min(((uint)get_group_id(0) + 1) * (all).per_group, (all).count) - 1 \
  }

// A work-item loads so many rows before it uses any, so that they wait for memory together.
#define ABREAST 4
#define EACH_STEP(own) ROLLED for (uint i = (own).first; i <= (own).last; i += ABREAST * ITEMS)
#define EACH COPSE_UNROLL for (uint k = 0; k < ABREAST; ++k)
// Past the end, a work-item loads the last row again, and must store nothing.
#define ROW(own) min(i + k * ITEMS, (own).last)
#define IS_ROW(own) (i + k * ITEMS <= (own).last)

#endif

// A pass in which each work-group takes one stretch of the rows, as `stretches` in
// src/launch/stretches.hpp cuts them.
#ifndef COPSE_STRETCHES_H
#define COPSE_STRETCHES_H

#include <launch/work_group.h>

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

// A work-item takes up to ABREAST rows in each step, which starts at row `i`, and does one thing to
// EACH before the next. On a GPU their loads then wait together, and on a CPU they fill its
// vectors.
#define EACH_STEP ROLLED for (uint i = own.first; i <= own.last; i += ABREAST * ITEMS)
#if ITEMS == 1
#define ABREAST 64
#define ROWS_OF_STEP for (ulong k = 0; k < min(own.last - i + 1, (uint)ABREAST); ++k)
#define EACH _Pragma("clang loop unroll(disable)") ROWS_OF_STEP
// For reads at scattered places or through a pointer that may be null, which many CPUs do more
// slowly with vectors.
#define EACH_SINGLY ROLLED ROWS_OF_STEP
#define ROW (i + k)
#define IS_ROW true
#else
#ifndef ABREAST
#define ABREAST 4
#endif
#define EACH COPSE_UNROLL for (uint k = 0; k < ABREAST; ++k)
#define EACH_SINGLY EACH
// Past the end, a work-item loads the last row again, and must store nothing.
#define ROW min(i + k * ITEMS, own.last)
#define IS_ROW (i + k * ITEMS <= own.last)
#endif

#endif

// A work-group takes a tile of rows, and each of its work-items every ITEMS-th of those. A choice
// among types or steps is made once for the whole share, so each of its loops is plain.
#ifndef COPSE_ROW_SHARES_H
#define COPSE_ROW_SHARES_H

#include <algorithms/row_steps.h>
#include <launch/work_group.h>

#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
#define HAS_DOUBLES
#endif

#define SHARE COPSE_ROW_SHARE(ITEMS)
#define LONG_SHARE COPSE_LONG_ROW_SHARE(ITEMS)

typedef struct {
  ulong first;
  // The tile's rows, of which there is at least one.
  uint filled;
  uint item;
} row_tile;

#define OWN_TILE(count)                                                                        \
  {                                                                                            \
    COPSE_GROUP *SHARE *ITEMS, (uint)min((ulong)SHARE*ITEMS, (count)-COPSE_GROUP*SHARE*ITEMS), \
        get_local_id(0)                                                                        \
  }

// EACH loops `k` over the share in `tile`, and ROW is the row for `k`. On a GPU, the places past
// the end all repeat the last row, which spares each access a test.
#if ITEMS == 1
#define EACH _Pragma("clang loop unroll(disable)") for (size_t k = 0; k < tile.filled; ++k)
#define ROW (tile.first + k)
#else
#define EACH COPSE_UNROLL for (uint k = 0; k < SHARE; ++k)
#define ROW (tile.first + min(k * ITEMS + tile.item, tile.filled - 1))
#endif

// Loops `row` over a work-item's own of `count` long rows, which start at `first`.
#if ITEMS == 1
#define EACH_LONG_ROW(row, first, count)                        \
  _Pragma("clang loop unroll(disable)") for (ulong row = first; \
                                             row < min(first + LONG_SHARE, count); ++row)
#else
#define EACH_LONG_ROW(row, first, count) for (ulong row = first, once = row < count; once; once = 0)
#endif

// Adds a work-item's faults to those of the launch, if those are wanted.
COPSE_FUNCTION void report(volatile global uint* faults, uint found) {
  if (faults && found != 0 && (found & ~*faults) != 0) {
    atomic_or(faults, found);
  }
}

// Whether a comparison with these outcomes holds.
COPSE_FUNCTION ulong holds(ulong outcomes, bool less, bool equal) {
  return less ? outcomes & 1 : equal ? outcomes >> 1 & 1 : outcomes >> 2;
}

#endif

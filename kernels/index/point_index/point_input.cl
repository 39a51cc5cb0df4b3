// Brings points into the form that the other kernels read: each one's coordinates in a row.
#include <copse/point_layout.h>

kernel void interleave_axis(const global COPSE_REAL* restrict coordinates, ulong count, uint axis,
                            uint axes, global COPSE_REAL* restrict points) {
  if (COPSE_ITEM < count) {
    points[COPSE_ITEM * axes + axis] = coordinates[COPSE_ITEM];
  }
}

kernel void wrap_points(const global COPSE_OWN(header) * restrict index,
                        const global COPSE_REAL* restrict points, ulong count,
                        global COPSE_REAL* restrict wrapped) {
  const ulong first = COPSE_ITEM * index->axes;
  for (uint axis = 0; axis < index->axes && COPSE_ITEM < count; ++axis) {
    wrapped[first + axis] = COPSE_OWN(wrapped)(points[first + axis], index->periods[axis],
                                               index->metric == COPSE_GREAT_CIRCLE);
  }
}

// The first of every `stride` numbers whose bit in `wanted` fails goes to `firsts`, at the place of
// that bit: a number that is not finite, a latitude past 90, and a radius that is NaN or negative.
kernel void find_faults(const global COPSE_REAL* restrict numbers, ulong count, uint stride,
                        uint wanted, global uint* restrict firsts) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const global COPSE_REAL* own = numbers + COPSE_ITEM * stride;
  uint faults = (fabs(own[0]) > 90 && isfinite(own[0]) ? 2 : 0) | (own[0] >= 0 ? 0 : 4);
  ROLLED for (uint i = 0; i < stride; ++i) { faults |= isfinite(own[i]) ? 0 : 1; }
  faults &= wanted;
  if (faults != 0) {
    atomic_min(firsts + (31 - clz(faults)), (uint)COPSE_ITEM);
  }
}

// The points of the rows from `first` on, out of the index.
kernel void restore_points(const global COPSE_OWN(header) * restrict index, uint first, uint count,
                           ulong row_step, ulong axis_step, global COPSE_REAL* restrict points) {
  const ulong position = COPSE_ITEM;
  if (position >= index->size) {
    return;
  }
  const uint row = COPSE_PART(const uint, index, rows)[position] - first;
  for (uint axis = 0; axis < index->axes && row < count; ++axis) {
    points[row * row_step + axis * axis_step] =
        COPSE_PART(const COPSE_REAL, index, coordinates)[axis * index->axis_quads * 4 + position];
  }
}

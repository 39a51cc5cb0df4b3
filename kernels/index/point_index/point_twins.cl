// Twins are equal points: they lie at the same place. The tree divides twins by row, so many nodes
// hold a few points from each of several places, and have wide boxes. A tree of only the first
// point at each place has no such nodes. A query first finds its k nearest places in that tree. If
// two places are equally far, the one whose first row is lower wins. The query's k nearest points
// are then among the twins at those k places.
#include <copse/word.h>
#include <index/point_index/point_batch.h>
#include <index/point_index/point_rows.h>

// The bits of a coordinate, which are the same for twins. A pole has no longitude.
COPSE_INLINE COPSE_REAL_BITS place_bits(const COPSE_REAL* point, uint axis) {
  const bool is_on_sphere = COPSE_FIXED_METRIC == COPSE_GREAT_CIRCLE;
  const bool is_moot = is_on_sphere && axis == 1 && fabs(point[0]) == 90;
  return point[axis] == 0 || is_moot ? 0 : COPSE_BITS_OF(point[axis]);
}

COPSE_INLINE bool are_twins(const COPSE_REAL* one, const COPSE_REAL* other) {
  bool same = true;
  COPSE_EACH_AXIS() { same &= place_bits(one, axis) == place_bits(other, axis); }
  return same;
}

COPSE_INLINE void read_row(const global COPSE_REAL* points, ulong row, COPSE_REAL* point) {
  COPSE_EACH_AXIS() { point[axis] = points[row * COPSE_AXES + axis]; }
}

// Fewer equal points than this hardly slow a search.
#define LEAST_TWINS 4

APART bool has_many_twins(const global COPSE_OWN(header) * index, const global COPSE_REAL* points,
                          copse_row row, const global COPSE_REAL* query) {
  COPSE_REAL point[COPSE_AXES];
  COPSE_OWN(search) own;
  if (row == COPSE_NPOS) {
    read_row(query, 0, point);
    COPSE_OWN(start_around)(&own, index, point, 0, COPSE_NPOS);
    row = COPSE_OWN(row_at)(&own, own.first);
  }
  read_row(points, row, point);
  COPSE_OWN(start_around)(&own, index, point, 0, COPSE_NPOS);
  own.allowance = 2 * index->depth;
  return COPSE_OWN(collect)(&own, COPSE_BALL, 0, COPSE_NULL, 0) >= LEAST_TWINS;
}

// Counts the `trials` of point_nearest.cl that have found a point with many twins. For one that has
// found too few, a point of its query's own leaf counts.
kernel void survey_twins(const global COPSE_OWN(header) * restrict index,
                         const global COPSE_REAL* restrict points,
                         const global COPSE_REAL* restrict queries,
                         const global uint2* restrict trials, uint count, uint step,
                         global uint* restrict tally) {
  const ulong turn = COPSE_ITEM;
  if (turn < count &&
      has_many_twins(index, points, trials[turn].y, queries + turn * step * COPSE_AXES)) {
    atomic_inc(tally);
  }
}

kernel void hash_places(const global COPSE_REAL* restrict points, uint count,
                        global uint* restrict hashes) {
  if (COPSE_ITEM < count) {
    COPSE_REAL point[COPSE_AXES];
    read_row(points, COPSE_ITEM, point);
    ulong hash = 0;
    COPSE_EACH_AXIS() { hash = copse_mix(hash + place_bits(point, axis) + 1); }
    hashes[COPSE_ITEM] = (uint)hash;
  }
}

// From the `rows` in the order of their hashes, gives each row its next twin or npos, and 1 if it
// is the first at its place. Two places with the same hash may each have several firsts.
kernel void link_twins(const global COPSE_REAL* restrict points, const global uint* restrict rows,
                       uint count, global uint* restrict next, global ulong* restrict firsts) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const uint row = rows[COPSE_ITEM];
  const uint following = rows[COPSE_ITEM + 1 < count ? COPSE_ITEM + 1 : 0];
  COPSE_REAL point[COPSE_AXES];
  COPSE_REAL other[COPSE_AXES];
  read_row(points, row, point);
  read_row(points, following, other);
  const bool is_linked = COPSE_ITEM + 1 < count && are_twins(point, other);
  next[row] = is_linked ? following : COPSE_NPOS;
  firsts[following] = is_linked ? 0 : 1;
}

// `numbers` has for each row the number of firsts before it.
kernel void gather_firsts(const global COPSE_REAL* restrict points,
                          const global ulong* restrict numbers, uint count,
                          global COPSE_REAL* restrict places, global uint* restrict first_rows) {
  const ulong row = COPSE_ITEM;
  if (row < count && numbers[row] != numbers[row + 1]) {
    first_rows[numbers[row]] = (uint)row;
    COPSE_EACH_AXIS() {
      places[numbers[row] * COPSE_AXES + axis] = points[row * COPSE_AXES + axis];
    }
  }
}

// Puts the row into a heap that has the lowest first, in place of that one.
COPSE_INLINE void replace_lowest(global uint* heap, uint count, uint row) {
  uint hole = 0;
  for (uint child = 1; child < count; child = 2 * hole + 1) {
    child += child + 1 < count && heap[child + 1] < heap[child] ? 1 : 0;
    if (heap[child] >= row) {
      break;
    }
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = row;
}

// From each query's k nearest `places`, which it overwrites, writes its k nearest points.
kernel void spread_twins(global uint* restrict places, const global COPSE_REAL* restrict lengths,
                         uint count, uint k, const global uint* restrict first_rows,
                         const global uint* restrict next, global uint* restrict rows,
                         ulong first_row, uint wide, global COPSE_REAL* restrict distances,
                         ulong first_distance) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const ulong start = COPSE_ITEM * k;
  global uint* own = places + start;
  // The places from `first` to before `end` tie. They are a heap of each one's next row.
  uint first = 0;
  uint end = 0;
  ROLLED for (uint rank = 0; rank < k; ++rank) {
    if (first == end || own[first] == COPSE_NPOS) {
      first = end;
      while (end < k && own[end] != COPSE_NPOS && lengths[start + end] == lengths[start + first]) {
        own[end] = first_rows[own[end]];
        ++end;
      }
    }
    const uint row = first == end ? COPSE_NPOS : own[first];
    write_row(rows, wide, first_row + start + rank, row);
    distances[first_distance + start + rank] =
        first == end ? COPSE_INFINITY : lengths[start + first];
    if (first != end && rank + 1 < k) {
      replace_lowest(own + first, end - first, next[row]);
    }
  }
}

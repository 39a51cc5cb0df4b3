// Makes the flats of point_flats.h, and drops queries onto them.
#include <copse/point_index.h>
#include <index/point_index/point_flats.h>

// So many points of a node say which way it runs.
#define FITTED 8

// Of some points of the node at hand, takes the one that lies furthest off the flat.
COPSE_FUNCTION flat_way furthest_off(const COPSE_OWN(search) * own, const flat* near) {
  flat_way furthest = {.off_square = 0};
  ROLLED for (uint i = 0; i < FITTED; ++i) {
    COPSE_REAL point[COPSE_AXES];
    const uint skipped = (uint)((ulong)(own->end - 1 - own->first) * i / (FITTED - 1));
    COPSE_OWN(read_point)(own, own->first + skipped, point);
    const flat_way way = way_to(near, point);
    if (way.off_square > furthest.off_square) {
      furthest = way;
    }
  }
  return furthest;
}

APART void fit_flat(const global COPSE_OWN(header) * index, uint node, global flat* flats) {
  COPSE_OWN(search) own;
  COPSE_OWN(prepare)(&own, index);
  COPSE_OWN(enter)(&own, node, index->depth - (31 - clz(node)));
  flat near = {.thickness = COPSE_NPOS};
  COPSE_OWN(read_point)(&own, own.first, near.origin);
  // Each direction is that of the furthest point, until the rest lie close.
  COPSE_REAL last = 0;
  ROLLED for (uint spanned = 0; spanned < min(COPSE_AXES, 3) && own.first < own.end; ++spanned) {
    const flat_way way = furthest_off(&own, &near);
    if (way.off_square * (spanned == 1 ? 256 : 16) < last) {
      near.thickness = 0;
      break;
    }
    last = way.off_square;
    if (spanned == 2 || !(last > COPSE_SMALL_SQUARE && last < COPSE_LARGE_SQUARE)) {
      break;
    }
    COPSE_EACH_AXIS() { near.directions[spanned][axis] = way.off[axis] / sqrt(last); }
  }
  flats[node] = near;
}

// Gives each node a flat of no thickness, or none.
kernel void fit_flats(const global COPSE_OWN(header) * restrict index,
                      global uint* restrict flats) {
  if (COPSE_ITEM != 0 && COPSE_ITEM < 2UL << index->depth) {
    fit_flat(index, (uint)COPSE_ITEM, (global flat*)flats);
  }
}

APART void thicken_flat(const global COPSE_OWN(header) * index, uint leaf, global flat* stored) {
  COPSE_OWN(search) own;
  COPSE_OWN(prepare)(&own, index);
  COPSE_OWN(enter)(&own, leaf, 0);
  const global COPSE_REAL* coordinates = COPSE_PART(const COPSE_REAL, index, coordinates);
  const ulong stride = index->axis_quads * 4;
  const flat near = *stored;
  // By their bits, a NaN is the greatest.
  COPSE_REAL_BITS off_square = 0;
  COPSE_REAL_BITS span = 0;
  for (ulong position = own.first; position < own.end; ++position) {
    COPSE_REAL point[COPSE_AXES];
    COPSE_EACH_AXIS() { point[axis] = coordinates[axis * stride + position]; }
    const flat_way way = way_to(&near, point);
    off_square = max(off_square, COPSE_BITS_OF(way.off_square));
    span = max(span, COPSE_BITS_OF(way.span));
  }
  const COPSE_REAL off = sqrt(COPSE_REAL_OF(off_square) + COPSE_SMALL_SQUARE);
  const COPSE_REAL most = (off + COPSE_DOUBT(&own.from) * COPSE_REAL_OF(span)) * (1 + AMPLE);
  const uint thickness = (uint)(COPSE_BITS_OF(most) >> (COPSE_BITS - 32));
  if (thickness > stored->thickness) {
    atomic_max(&stored->thickness, thickness);
  }
}

// Makes each flat but the root's thick enough for its points. A work-item has one leaf, and one of
// the nodes that hold it.
kernel void thicken_flats(const global COPSE_OWN(header) * restrict index, global uint* flats) {
  const uint leaves = 1U << index->depth;
  if (COPSE_ITEM < (ulong)leaves * index->depth) {
    const uint leaf = leaves + (uint)COPSE_ITEM / index->depth;
    global flat* stored = (global flat*)flats + (leaf >> (uint)COPSE_ITEM % index->depth);
    if (thickness_of(stored) < COPSE_INFINITY) {
      thicken_flat(index, leaf, stored);
    }
  }
}

APART void find_foot(const global COPSE_OWN(header) * index, const global flat* flats,
                     const global COPSE_REAL* query, global COPSE_REAL* written) {
  COPSE_OWN(probe) foot;
  COPSE_REAL place[COPSE_AXES];
  COPSE_EACH_AXIS() { foot.at[axis] = place[axis] = query[axis]; }
  const uint levels = min(index->depth - 1, FOOT_LEVEL);
  uint node = 1;
  ROLLED for (uint level = 0; level <= levels; ++level) {
    if (level % 3 == 0 && thickness_of(flats + node) < COPSE_INFINITY) {
      const flat near = flats[node];
      const flat_way way = way_to(&near, place);
      COPSE_EACH_AXIS() { foot.at[axis] = near.origin[axis] + way.along[axis]; }
    }
    const COPSE_OWN(split) cut = COPSE_PART(const COPSE_OWN(split), index, splits)[node];
    node = 2 * node + COPSE_OWN(side_of)(cut, COPSE_OWN(on_axis_of)(&foot, cut));
  }
  COPSE_EACH_AXIS() { written[axis] = foot.at[axis]; }
}

// Where each query's nearest points are likely to be: at its foot on the flats, if it has any.
kernel void find_feet(const global COPSE_OWN(header) * restrict index,
                      const global uint* restrict flats, const global COPSE_REAL* restrict queries,
                      uint count, global COPSE_REAL* restrict feet) {
  const ulong first = COPSE_ITEM * COPSE_AXES;
  if (COPSE_ITEM < count) {
    find_foot(index, (const global flat*)flats, queries + first, feet + first);
  }
}

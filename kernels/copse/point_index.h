// The searches of a point_index. Read as point_numbers.h is.
//
// A search starts in the leaf where its query would lie, which most often has the answer, and works
// outwards from there. It needs no stack: one bit for each level says whether a sibling is left.
#include <copse/point_layout.h>
#include <copse/point_metrics.h>

// Points that are measured together: 4, 8, 16 or 32.
#ifndef COPSE_LANES
#define COPSE_LANES 4
#endif
// More than a quad is for a CPU, whose compiler makes vectors of a loop that it has not unrolled.
#if COPSE_LANES > 4
#define COPSE_EACH_LANE _Pragma("nounroll") for (copse_u32 lane = 0; lane < COPSE_LANES; ++lane)
#else
#define COPSE_EACH_LANE COPSE_UNROLL for (copse_u32 lane = 0; lane < COPSE_LANES; ++lane)
#endif
// The length of a list of the nearest that lies in registers, or 0 for a heap in memory.
#ifndef COPSE_LISTED
#define COPSE_LISTED 1
#endif

// What a search looks for.
#define COPSE_NEAREST 0
#define COPSE_BALL 1
#define COPSE_BOX 2

// A distance and a row, ordered by both. Distances have the order of their bits.
#if COPSE_BITS == 32
typedef ulong COPSE_OWN(match);

COPSE_INLINE ulong COPSE_OWN(match_of)(float distance, copse_row row) {
  return upsample(as_uint(distance), row);
}
COPSE_INLINE float COPSE_OWN(distance_of)(ulong found) { return as_float((uint)(found >> 32)); }
COPSE_INLINE copse_row COPSE_OWN(row_of)(ulong found) { return (uint)found; }
COPSE_INLINE bool COPSE_OWN(before)(ulong a, ulong b) { return a < b; }
COPSE_INLINE ulong COPSE_OWN(either)(bool first, ulong a, ulong b) { return first ? a : b; }
#else
typedef struct {
  COPSE_REAL_BITS distance;
  copse_row row;
} COPSE_OWN(match);

COPSE_INLINE COPSE_OWN(match) COPSE_OWN(match_of)(COPSE_REAL distance, copse_row row) {
  const COPSE_OWN(match) found = {COPSE_BITS_OF(distance), row};
  return found;
}
COPSE_INLINE COPSE_REAL COPSE_OWN(distance_of)(COPSE_OWN(match) found) {
  return COPSE_REAL_OF(found.distance);
}
COPSE_INLINE copse_row COPSE_OWN(row_of)(COPSE_OWN(match) found) { return found.row; }
COPSE_INLINE bool COPSE_OWN(before)(COPSE_OWN(match) a, COPSE_OWN(match) b) {
  return a.distance < b.distance + (a.row < b.row ? 1U : 0U);
}
COPSE_INLINE COPSE_OWN(match)
    COPSE_OWN(either)(bool first, COPSE_OWN(match) a, COPSE_OWN(match) b) {
  const COPSE_OWN(match) chosen = {first ? a.distance : b.distance, first ? a.row : b.row};
  return chosen;
}
#endif

typedef struct {
  const COPSE_GLOBAL COPSE_OWN(header) * index;
  // For a box, this is its low corner.
  COPSE_OWN(probe) from;
  COPSE_REAL highs[COPSE_AXIS_ROOM];
  // Only what comes before this is wanted. See `measures_for` for the other two.
  COPSE_OWN(match) limit;
  COPSE_REAL sure;
  COPSE_REAL reach;
#ifdef COPSE_EXACT_MEASURES
  // No point with a measure above this is nearer than the limit, though it may tie.
  COPSE_REAL nearer_reach;
#endif
  // The node at hand, whose positions from `first` to before `end` are yet to be read.
  copse_u32 node;
  copse_u32 first;
  copse_u32 end;
  // Whether all of its points are wanted. Only then may it be an inner node.
  bool is_enclosed;
  // Bit i is set if the sibling of its ancestor i levels up is yet to be searched.
  copse_u32 trail;
  // The nodes that it has opened, and the points that it has offered. With an effort of `allowance`
  // it stops before its next leaf, and can go on if that is raised.
  copse_u32 effort;
  copse_u32 allowance;
} COPSE_OWN(search);

// Indexing would move the coordinates from a GPU's registers into memory.
COPSE_INLINE COPSE_REAL COPSE_OWN(on_axis_of)(const COPSE_OWN(probe) * from, COPSE_OWN(split) cut) {
  COPSE_REAL coordinate = from->at[0];
  COPSE_EACH_AXIS(from) {
    coordinate = axis == cut.axis % COPSE_ALL_EQUAL ? from->at[axis] : coordinate;
  }
  return coordinate;
}

COPSE_INLINE void COPSE_OWN(set_limit)(COPSE_OWN(search) * own, COPSE_OWN(match) limit) {
  own->limit = limit;
  COPSE_OWN(measures_for)(&own->from, COPSE_OWN(distance_of)(limit), &own->sure, &own->reach);
}

// Makes the node, which is `height` levels above the leaves, the one at hand.
COPSE_INLINE void COPSE_OWN(enter)(COPSE_OWN(search) * own, copse_u32 node, copse_u32 height) {
  const COPSE_GLOBAL copse_u32* starts = COPSE_PART(const copse_u32, own->index, starts);
  const copse_u32 leaf = (node << height) - (1U << own->index->depth);
  own->node = node;
  own->first = starts[leaf];
  own->end = starts[leaf + (1U << height)];
}

// A search that finds nothing, unless `start` follows.
COPSE_INLINE void COPSE_OWN(prepare)(COPSE_OWN(search) * own,
                                     const COPSE_GLOBAL COPSE_OWN(header) * index) {
  own->index = index;
  own->from.axes = index->axes;
  own->from.metric = index->metric;
  own->from.wraps = index->wraps != 0;
  COPSE_EACH_AXIS(&own->from) { own->from.periods[axis] = index->periods[axis]; }
  own->node = 1;
  own->first = 0;
  own->end = 0;
  own->is_enclosed = false;
  own->trail = 0;
  own->effort = 0;
  own->allowance = COPSE_NPOS;
}

// Any leaf will do as the `home`, and the query's own is quickest. With npos, this finds that one.
COPSE_INLINE void COPSE_OWN(start)(COPSE_OWN(search) * own, copse_u32 home) {
  const copse_u32 leaves = 1U << own->index->depth;
  copse_u32 node = home == COPSE_NPOS ? 1 : leaves + home;
  while (node < leaves) {
    const COPSE_OWN(split) cut = COPSE_PART(const COPSE_OWN(split), own->index, splits)[node];
    node = 2 * node + COPSE_OWN(side_of)(cut, COPSE_OWN(on_axis_of)(&own->from, cut));
  }
  COPSE_OWN(enter)(own, node, 0);
  own->trail = leaves - 1;
}

// Has a search that has just been started go only below this node, which is not the root.
COPSE_INLINE void COPSE_OWN(keep_below)(COPSE_OWN(search) * own, copse_u32 node) {
  own->node = node ^ 1;
  own->first = own->end;
  own->trail &= 1;
}

// Drops the siblings that lie behind a split beyond the limit, which is quicker than reading their
// boxes. Where an axis wraps, there is another way to them.
COPSE_INLINE void COPSE_OWN(trim_trail)(COPSE_OWN(search) * own) {
  const COPSE_GLOBAL COPSE_OWN(split)* splits =
      COPSE_PART(const COPSE_OWN(split), own->index, splits);
  const COPSE_REAL limit = COPSE_OWN(distance_of)(own->limit);
  // A CPU reads a copy by its index sooner than it chooses among registers.
  const COPSE_OWN(probe) copy = own->from;
  copse_u32 near = 0;
  for (copse_u32 node = COPSE_WRAPS(&own->from) ? 1 : own->node, bit = 1; node > 1;
       node /= 2, bit *= 2) {
    const COPSE_OWN(split) cut = splits[node / 2];
    const COPSE_REAL above = (COPSE_LANES > 4 ? copy.at[cut.axis % COPSE_ALL_EQUAL]
                                              : COPSE_OWN(on_axis_of)(&own->from, cut)) -
                             cut.value;
    const COPSE_REAL_BITS sign = (COPSE_REAL_BITS)~node << (8 * sizeof(COPSE_REAL) - 1);
    near |= COPSE_REAL_OF(COPSE_BITS_OF(above) ^ sign) <= limit ? bit : 0;
  }
  own->trail &= COPSE_WRAPS(&own->from) ? COPSE_NPOS : near;
}

COPSE_INLINE COPSE_REAL COPSE_OWN(wrapped_on)(const COPSE_OWN(probe) * from, copse_u32 axis,
                                              COPSE_REAL value) {
  return COPSE_WRAPS(from) ? COPSE_OWN(wrapped)(value, from->periods[axis], COPSE_ON_SPHERE(from))
                           : value;
}

// Starts a search of the points up to `radius` from the query.
COPSE_INLINE void COPSE_OWN(start_around)(COPSE_OWN(search) * own,
                                          const COPSE_GLOBAL COPSE_OWN(header) * index,
                                          const COPSE_REAL* query, COPSE_REAL radius,
                                          copse_u32 home) {
  COPSE_OWN(prepare)(own, index);
  bool is_sound = radius >= 0;
  COPSE_EACH_AXIS(&own->from) {
    is_sound = is_sound && COPSE_MATH(fabs)(query[axis]) < COPSE_INFINITY;
    own->from.at[axis] = COPSE_OWN(wrapped_on)(&own->from, axis, query[axis]);
  }
  own->from.cosine = COPSE_ON_SPHERE(&own->from) ? COPSE_OWN(cosine)(query[0]) : 0;
  COPSE_OWN(set_limit)(own, COPSE_OWN(match_of)(COPSE_MATH(fabs)(radius), COPSE_NPOS));
  if (is_sound && own->from.cosine >= 0) {
    COPSE_OWN(start)(own, home);
  }
}

// Starts a search of a closed box. One that crosses the end of an axis gets reversed ends there.
COPSE_INLINE void COPSE_OWN(start_box)(COPSE_OWN(search) * own,
                                       const COPSE_GLOBAL COPSE_OWN(header) * index,
                                       const COPSE_REAL* lows, const COPSE_REAL* highs,
                                       copse_u32 home) {
  COPSE_OWN(prepare)(own, index);
  bool is_sound = true;
  COPSE_EACH_AXIS(&own->from) {
    is_sound = is_sound && lows[axis] <= highs[axis];
    const bool is_whole = COPSE_WRAPS(&own->from) && own->from.periods[axis] != COPSE_INFINITY &&
                          highs[axis] - lows[axis] >= own->from.periods[axis];
    own->from.at[axis] =
        is_whole ? -COPSE_INFINITY : COPSE_OWN(wrapped_on)(&own->from, axis, lows[axis]);
    own->highs[axis] =
        is_whole ? COPSE_INFINITY : COPSE_OWN(wrapped_on)(&own->from, axis, highs[axis]);
  }
  if (is_sound) {
    COPSE_OWN(start)(own, home);
  }
}

// Whether on this axis the query's box has some of the stretch from `low` to `high`. With those two
// swapped, whether it has all of it.
COPSE_INLINE bool COPSE_OWN(box_meets)(const COPSE_OWN(search) * own, copse_u32 axis,
                                       COPSE_REAL low, COPSE_REAL high) {
  const int ends = (high >= own->from.at[axis] ? 1 : 0) + (low <= own->highs[axis] ? 1 : 0);
  return ends >= (COPSE_WRAPS(&own->from) && own->from.at[axis] > own->highs[axis] ? 1 : 2);
}

COPSE_INLINE COPSE_OWN(box)
    COPSE_OWN(box_of)(const COPSE_OWN(search) * own, copse_u32 parent, copse_u32 child) {
  const COPSE_GLOBAL COPSE_OWN(quad)* quads = COPSE_PART(const COPSE_OWN(quad), own->index, boxes) +
                                              (copse_u64)parent * COPSE_AXES_OF(&own->from);
  COPSE_OWN(box) bounds;
  COPSE_EACH_AXIS(&own->from) {
    const COPSE_OWN(quad) ends = quads[axis];
    bounds.low[axis] = child != 0 ? ends.lanes[1] : ends.lanes[0];
    bounds.high[axis] = child != 0 ? ends.lanes[3] : ends.lanes[2];
  }
  return bounds;
}

// Of the children that `open` has a bit for, those that may hold a point that is wanted. The better
// one to search first goes to `*better`.
COPSE_INLINE copse_u32 COPSE_OWN(promising)(const COPSE_OWN(search) * own, int sought,
                                            copse_u32 parent, copse_u32 open, copse_u32* better) {
  const COPSE_OWN(box) left = COPSE_OWN(box_of)(own, parent, 0);
  const COPSE_OWN(box) right = COPSE_OWN(box_of)(own, parent, 1);
  *better = 0;
  if (sought == COPSE_BOX) {
    COPSE_EACH_AXIS(&own->from) {
      open &= (COPSE_OWN(box_meets)(own, axis, left.low[axis], left.high[axis]) ? 1U : 0U) |
              (COPSE_OWN(box_meets)(own, axis, right.low[axis], right.high[axis]) ? 2U : 0U);
    }
    return open;
  }
  const COPSE_REAL to_left = COPSE_OWN(measure)(&own->from, COPSE_OWN(to_box)(&own->from, &left));
  const COPSE_REAL to_right = COPSE_OWN(measure)(&own->from, COPSE_OWN(to_box)(&own->from, &right));
  open &= (to_left <= own->reach ? 1U : 0U) | (to_right <= own->reach ? 2U : 0U);
  const copse_u32 doubtful =
      open & ((to_left < own->sure ? 0U : 1U) | (to_right < own->sure ? 0U : 2U));
  *better = to_right < to_left ? 1 : 0;
  if (doubtful != 0) {
    const COPSE_GLOBAL copse_row* least = COPSE_PART(const copse_row, own->index, least_rows);
    COPSE_OWN(match) best = own->limit;
    for (copse_u32 rest = open; rest != 0; rest &= rest - 1) {
      const copse_u32 child = ~rest & 1;
      const COPSE_OWN(box) bounds = COPSE_OWN(box_of)(own, parent, child);
      const COPSE_OWN(match) bound = COPSE_OWN(match_of)(
          COPSE_OWN(length_to_box)(&own->from, &bounds), least[2 * parent + child]);
      open &= COPSE_OWN(before)(bound, own->limit) ? 3U : 2U >> child;
      *better = COPSE_OWN(before)(bound, best) ? child : *better;
      best = COPSE_OWN(either)(COPSE_OWN(before)(bound, best), bound, best);
    }
  }
  return open;
}

// Whether every point of a promising node is wanted.
COPSE_INLINE bool COPSE_OWN(encloses)(const COPSE_OWN(search) * own, int sought, copse_u32 node) {
  const COPSE_OWN(box) bounds = COPSE_OWN(box_of)(own, node / 2, node % 2);
  if (sought == COPSE_BOX) {
    bool is_inside = true;
    COPSE_EACH_AXIS(&own->from) {
      is_inside = is_inside && COPSE_OWN(box_meets)(own, axis, bounds.high[axis], bounds.low[axis]);
    }
    return is_inside;
  }
  COPSE_REAL sure = own->sure;
  if (COPSE_ON_SPHERE(&own->from)) {
    // `sure` ends at the far hemisphere.
    sure = COPSE_OWN(distance_of)(own->limit) >= COPSE_HALF_EQUATOR
               ? COPSE_INFINITY
               : own->reach * (1 - 3 * COPSE_DOUBT(&own->from)) - 4 * COPSE_SMALL_SQUARE;
  }
  return COPSE_OWN(measure)(&own->from, COPSE_OWN(across_box)(&own->from, &bounds)) < sure ||
         COPSE_OWN(is_one_point)(&own->from, &bounds);
}

// Enters the next leaf that may hold a point that is wanted, or the next node that holds only such.
// Gives whether there is one.
COPSE_INLINE bool COPSE_OWN(advance)(COPSE_OWN(search) * own, int sought) {
  const copse_u32 leaves = 1U << own->index->depth;
  copse_u32 node = own->node;
  copse_u32 trail = own->trail;
  copse_u32 open = 0;
  bool has_arrived = false;
  own->is_enclosed = false;
  while (!has_arrived && (open | trail) != 0) {
    if (open == 0) {
      const copse_u32 up = 31 - COPSE_LEADING_ZEROS(trail & (0U - trail));
      open = 2U >> ((node >> up) % 2);
      node = node >> up >> 1;
      trail = trail >> up >> 1;
    }
    copse_u32 better = 0;
    ++own->effort;
    open = COPSE_OWN(promising)(own, sought, node, open, &better);
    if (open != 0) {
      node = 2 * node + (open == 3 ? better : open / 2);
      trail = 2 * trail + (open == 3 ? 1 : 0);
      open = 3;
      // A node of a few leaves is seldom enclosed, and saves little if it is.
      own->is_enclosed =
          sought != COPSE_NEAREST && node < leaves / 2 && COPSE_OWN(encloses)(own, sought, node);
      has_arrived = node >= leaves || own->is_enclosed;
    }
  }
  own->trail = trail;
  if (has_arrived) {
    COPSE_OWN(enter)
    (own, node, own->is_enclosed ? COPSE_LEADING_ZEROS(node) - COPSE_LEADING_ZEROS(leaves) : 0);
  }
  return has_arrived;
}

COPSE_INLINE void COPSE_OWN(read_point)(const COPSE_OWN(search) * own, copse_u32 position,
                                        COPSE_REAL* point) {
  const COPSE_GLOBAL COPSE_REAL* all = COPSE_PART(const COPSE_REAL, own->index, coordinates);
  COPSE_EACH_AXIS(&own->from) { point[axis] = all[axis * own->index->axis_quads * 4 + position]; }
}

COPSE_INLINE copse_row COPSE_OWN(row_at)(const COPSE_OWN(search) * own, copse_u32 position) {
  return COPSE_PART(const copse_row, own->index, rows)[position];
}

// The measures of COPSE_LANES points from `first` on, which for four is the start of a quad. For a
// box they are 0 inside it, and else 1.
COPSE_INLINE void COPSE_OWN(measure_lanes)(const COPSE_OWN(search) * own, int sought,
                                           copse_u32 first, COPSE_REAL* measures) {
  const COPSE_GLOBAL COPSE_REAL* start =
      COPSE_PART(const COPSE_REAL, own->index, coordinates) + first;
  const copse_u64 stride = own->index->axis_quads * 4;
  COPSE_EACH_LANE {
    COPSE_REAL point[COPSE_AXIS_ROOM] = {0};
    bool is_inside = true;
    COPSE_EACH_AXIS(&own->from) {
#if COPSE_LANES > 4
      point[axis] = start[axis * stride + lane];
#else
      const COPSE_OWN(quad) four = *(const COPSE_GLOBAL COPSE_OWN(quad)*)(start + axis * stride);
      point[axis] = four.lanes[lane];
#endif
      is_inside &= sought == COPSE_BOX && COPSE_OWN(box_meets)(own, axis, point[axis], point[axis]);
    }
    measures[lane] = sought == COPSE_BOX
                         ? (is_inside ? 0 : 1)
                         : COPSE_OWN(measure)(&own->from, COPSE_OWN(to_point)(&own->from, point));
  }
}

// The `wanted`th least of the first `count` measures, which are at least so many. It compares each
// with each, which takes a CPU no branch.
COPSE_INLINE COPSE_REAL COPSE_OWN(nth_measure)(const COPSE_REAL* measures, copse_u32 count,
                                               copse_u32 wanted) {
  COPSE_REAL_BITS below[COPSE_LANES] = {0};
  for (copse_u32 other = 0; other < count; ++other) {
    COPSE_UNROLL for (copse_u32 lane = 0; lane < COPSE_LANES; ++lane) {
      below[lane] += measures[other] < measures[lane] ? 1 : 0;
    }
  }
  COPSE_REAL_BITS nth = 0;
  COPSE_EACH_LANE {
    const COPSE_REAL_BITS bits = COPSE_BITS_OF(measures[lane]);
    const COPSE_REAL_BITS own = below[lane] < wanted && lane < count ? bits : 0;
    nth = own > nth ? own : nth;
  }
  return COPSE_REAL_OF(nth);
}

// Takes up to 32 positions of the leaf at hand, and gives a bit for each that is in reach. Bit 0 is
// for `*base`. The work-items of a GPU stay in step if all mark their points before any takes one.
// If only so many of the nearest are `wanted`, and not 0 for all, it may leave out the others.
COPSE_INLINE copse_u32 COPSE_OWN(mark)(COPSE_OWN(search) * own, int sought, copse_u32 wanted,
                                       copse_u32* base) {
  const copse_u32 skipped = COPSE_LANES > 4 ? 0 : own->first % 4;
  *base = own->first - skipped;
  const copse_u32 count = own->end - *base < 32 ? own->end - *base : 32;
  COPSE_REAL reach = sought == COPSE_BOX ? 0 : own->reach;
  copse_u32 marks = 0;
  for (copse_u32 done = 0; done < count; done += COPSE_LANES) {
    COPSE_REAL measures[COPSE_LANES];
    COPSE_OWN(measure_lanes)(own, sought, *base + done, measures);
#if COPSE_LISTED == 1
    if (wanted != 0) {
      COPSE_REAL_BITS least = ~(COPSE_REAL_BITS)0;
      COPSE_EACH_LANE {
        least = COPSE_BITS_OF(measures[lane]) < least ? COPSE_BITS_OF(measures[lane]) : least;
      }
      const COPSE_REAL narrowed = COPSE_OWN(beyond_doubt)(&own->from, COPSE_REAL_OF(least));
      // No earlier measure has narrowed the reach that far, so all of them are above `narrowed`.
      marks = COPSE_OWN(beyond_doubt)(&own->from, narrowed) < reach ? 0 : marks;
      reach = COPSE_LOWER(reach, narrowed);
    }
#elif COPSE_LANES == 32
    // Until the list is full, it would take every point.
    if (wanted != 0 && COPSE_OWN(row_of)(own->limit) == COPSE_NPOS && count > wanted + 4) {
      const COPSE_REAL narrowed =
          COPSE_OWN(beyond_doubt)(&own->from, COPSE_OWN(nth_measure)(measures, count, wanted));
      reach = COPSE_LOWER(reach, narrowed);
    }
#else
    (void)wanted;
#endif
    copse_u32 near = 0;
    COPSE_EACH_LANE { near |= measures[lane] <= reach ? 1U << lane : 0; }
#ifdef COPSE_EXACT_MEASURES
    if (near != 0) {
      copse_u32 tied = 0;
      COPSE_EACH_LANE {
        const bool is_late =
            COPSE_OWN(row_at)(own, *base + done + lane) >= COPSE_OWN(row_of)(own->limit);
        tied |= is_late && measures[lane] > own->nearer_reach ? 1U << lane : 0;
      }
      near &= ~tied;
    }
#endif
    marks |= near << done;
  }
  own->first = *base + count;
  return marks >> skipped << skipped & COPSE_NPOS >> (32 - count);
}

// Removes the lowest mark, and gives its number.
COPSE_INLINE copse_u32 COPSE_OWN(take_mark)(copse_u32* marks) {
  const copse_u32 lowest = *marks & (0U - *marks);
  *marks ^= lowest;
  return 31 - COPSE_LEADING_ZEROS(lowest);
}

// The nearest so far. A list has them in order, at its end. A heap has the furthest first.
typedef struct {
#if COPSE_LISTED
  COPSE_OWN(match) kept[COPSE_LISTED];
#else
  COPSE_GLOBAL COPSE_OWN(match) * kept;
#endif
  copse_u32 count;
} COPSE_OWN(nearest);

#if COPSE_LISTED
COPSE_INLINE void COPSE_OWN(fill)(COPSE_OWN(nearest) * found, COPSE_OWN(match) none) {
  COPSE_UNROLL for (copse_u32 i = 0; i < COPSE_LISTED; ++i) {
    found->kept[i] = COPSE_OWN(either)(i + found->count >= COPSE_LISTED || i + 1 == COPSE_LISTED,
                                       none, COPSE_OWN(match_of)(0, 0));
  }
}

COPSE_INLINE COPSE_OWN(match) COPSE_OWN(furthest)(const COPSE_OWN(nearest) * found) {
  return found->kept[COPSE_LISTED - 1];
}

COPSE_INLINE void COPSE_OWN(offer)(COPSE_OWN(nearest) * found, COPSE_OWN(match) next) {
  bool passes = COPSE_OWN(before)(next, found->kept[COPSE_LISTED - 1]);
  COPSE_UNROLL for (int i = COPSE_LISTED - 1; i > 0; --i) {
    const COPSE_OWN(match) settled = COPSE_OWN(either)(passes, next, found->kept[i]);
    passes = COPSE_OWN(before)(next, found->kept[i - 1]);
    found->kept[i] = COPSE_OWN(either)(passes, found->kept[i - 1], settled);
  }
  found->kept[0] = COPSE_OWN(either)(passes, next, found->kept[0]);
}
#else
COPSE_INLINE void COPSE_OWN(fill)(COPSE_OWN(nearest) * found, COPSE_OWN(match) none) {
  for (copse_u32 i = 0; i < found->count; ++i) {
    found->kept[i] = none;
  }
}

COPSE_INLINE COPSE_OWN(match) COPSE_OWN(furthest)(const COPSE_OWN(nearest) * found) {
  return found->kept[0];
}

// Puts `next` into the heap of the first `count`, in place of its furthest.
COPSE_INLINE void COPSE_OWN(sift)(COPSE_GLOBAL COPSE_OWN(match) * heap, copse_u32 count,
                                  COPSE_OWN(match) next) {
  copse_u32 hole = 0;
  for (copse_u32 left = 1; left < count; left = 2 * hole + 1) {
    const COPSE_OWN(match) one = heap[left];
    const COPSE_OWN(match) other = heap[left + 1 < count ? left + 1 : left];
    const bool goes_right = COPSE_OWN(before)(one, other);
    const COPSE_OWN(match) further = COPSE_OWN(either)(goes_right, other, one);
    if (!COPSE_OWN(before)(next, further)) {
      break;
    }
    heap[hole] = further;
    hole = left + (goes_right ? 1 : 0);
  }
  heap[hole] = next;
}

COPSE_INLINE void COPSE_OWN(offer)(COPSE_OWN(nearest) * found, COPSE_OWN(match) next) {
  if (COPSE_OWN(before)(next, found->kept[0])) {
    COPSE_OWN(sift)(found->kept, found->count, next);
  }
}

// Removes the furthest, and gives it.
COPSE_INLINE COPSE_OWN(match) COPSE_OWN(take_furthest)(COPSE_OWN(nearest) * found) {
  const COPSE_OWN(match) taken = found->kept[0];
  --found->count;
  COPSE_OWN(sift)(found->kept, found->count, found->kept[found->count]);
  return taken;
}
#endif

// Finds the `found->count` nearest points after `start_around`. The row `left_out` is none of them;
// with a list of one, it must be npos. Where there are fewer, the rest have the row npos.
COPSE_INLINE void COPSE_OWN(find_nearest)(COPSE_OWN(search) * own, copse_row left_out,
                                          COPSE_OWN(nearest) * found) {
  COPSE_OWN(fill)(found, own->limit);
  const copse_u32 wanted = found->count + (left_out == COPSE_NPOS ? 0 : 1);
  bool is_trimmed = false;
  do {
    while (own->first < own->end) {
      copse_u32 base = 0;
      copse_u32 marks = COPSE_OWN(mark)(own, COPSE_NEAREST, COPSE_LISTED == 1 ? 1 : wanted, &base);
      own->effort += (copse_u32)COPSE_MATH(popcount)(marks);
      while (marks != 0) {
        const copse_u32 position = base + COPSE_OWN(take_mark)(&marks);
        const copse_row row = COPSE_OWN(row_at)(own, position);
        COPSE_REAL point[COPSE_AXIS_ROOM] = {0};
        COPSE_OWN(read_point)(own, position, point);
        const COPSE_OWN(match) next =
            COPSE_OWN(match_of)(COPSE_OWN(length_to_point)(&own->from, point), row);
        COPSE_OWN(offer)(found, COPSE_OWN(either)(row == left_out, own->limit, next));
      }
      COPSE_OWN(set_limit)(own, COPSE_OWN(furthest)(found));
    }
    if (!is_trimmed && COPSE_OWN(row_of)(own->limit) != COPSE_NPOS) {
      COPSE_OWN(trim_trail)(own);
      is_trimmed = true;
    }
  } while (own->effort < own->allowance && COPSE_OWN(advance)(own, COPSE_NEAREST));
}

// The distance that users get.
COPSE_INLINE COPSE_REAL COPSE_OWN(given_distance)(COPSE_OWN(match) found) {
  return COPSE_OWN(row_of)(found) == COPSE_NPOS ? COPSE_INFINITY : COPSE_OWN(distance_of)(found);
}

// As `mark`, in a ball or a box, but with a bit for exactly the points that are wanted.
COPSE_INLINE copse_u32 COPSE_OWN(mark_wanted)(COPSE_OWN(search) * own, int sought,
                                              copse_u32* base) {
  if (own->is_enclosed) {
    const copse_u32 count = own->end - own->first < 32 ? own->end - own->first : 32;
    *base = own->first;
    own->first += count;
    return COPSE_NPOS >> (32 - count);
  }
  copse_u32 wanted = COPSE_OWN(mark)(own, sought, 0, base);
  for (copse_u32 marks = sought == COPSE_BALL ? wanted : 0; marks != 0;) {
    const copse_u32 bit = COPSE_OWN(take_mark)(&marks);
    COPSE_REAL point[COPSE_AXIS_ROOM] = {0};
    COPSE_OWN(read_point)(own, *base + bit, point);
    if (COPSE_OWN(measure)(&own->from, COPSE_OWN(to_point)(&own->from, point)) >= own->sure &&
        COPSE_OWN(length_to_point)(&own->from, point) > COPSE_OWN(distance_of)(own->limit)) {
      wanted ^= 1U << bit;
    }
  }
  return wanted;
}

// Goes through the points of a ball or a box that has been started, and gives the number of those
// with a row of `least` or more. Unless `rows` is null, it writes up to `room` of their rows there,
// in no order.
COPSE_INLINE copse_u32 COPSE_OWN(collect)(COPSE_OWN(search) * own, int sought, copse_row least,
                                          COPSE_GLOBAL copse_row* rows, copse_u32 room) {
  const bool only_counts = rows == COPSE_NULL && least == 0;
  copse_u32 count = 0;
  if (sought == COPSE_BALL) {
    COPSE_OWN(trim_trail)(own);
  }
  do {
    if (only_counts && own->is_enclosed) {
      count += own->end - own->first;
      own->first = own->end;
    }
    while (own->first < own->end) {
      copse_u32 base = 0;
      copse_u32 marks = COPSE_OWN(mark_wanted)(own, sought, &base);
      count += only_counts ? (copse_u32)COPSE_MATH(popcount)(marks) : 0;
      while (!only_counts && marks != 0) {
        const copse_row row = COPSE_OWN(row_at)(own, base + COPSE_OWN(take_mark)(&marks));
        // A row that is too low is overwritten by the next.
        if (rows != COPSE_NULL && count < room) {
          rows[count] = row;
        }
        count += row >= least ? 1 : 0;
      }
    }
  } while (own->effort < own->allowance && COPSE_OWN(advance)(own, sought));
  return count;
}

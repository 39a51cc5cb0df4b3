// The typed functions of device.h for one point_index, whose type is to be called COPSE_POINTS.
#include <copse/point_index.h>

#define COPSE_POINTS_OWN(name) COPSE_JOIN(COPSE_POINTS, name)
#define COPSE_POINTS_HEADER(index) ((const global COPSE_OWN(header)*)(index))

typedef struct {
  uint size;
} COPSE_POINTS;

typedef struct {
  COPSE_OWN(search) search;
  uint base;
  uint marks;
} COPSE_POINTS_OWN(walk);

COPSE_FUNCTION uint COPSE_POINTS_OWN(size)(const global COPSE_POINTS* index) { return index->size; }

COPSE_FUNCTION copse_row COPSE_POINTS_OWN(nearest)(const global COPSE_POINTS* index,
                                                   const COPSE_REAL* query, COPSE_REAL max_distance,
                                                   COPSE_REAL* distance) {
  COPSE_OWN(search) own;
  COPSE_OWN(nearest) found = {.count = 1};
  COPSE_OWN(start_around)(&own, COPSE_POINTS_HEADER(index), query, max_distance, COPSE_NPOS);
  COPSE_OWN(find_nearest)(&own, COPSE_NPOS, &found);
  *distance = COPSE_OWN(given_distance)(COPSE_OWN(furthest)(&found));
  return COPSE_OWN(row_of)(COPSE_OWN(furthest)(&found));
}

COPSE_FUNCTION uint COPSE_POINTS_OWN(count_within)(const global COPSE_POINTS* index,
                                                   const COPSE_REAL* query, COPSE_REAL radius) {
  COPSE_OWN(search) own;
  COPSE_OWN(start_around)(&own, COPSE_POINTS_HEADER(index), query, radius, COPSE_NPOS);
  return COPSE_OWN(collect)(&own, COPSE_BALL, 0, COPSE_NULL, 0);
}

COPSE_FUNCTION COPSE_POINTS_OWN(walk)
    COPSE_POINTS_OWN(within)(const global COPSE_POINTS* index, const COPSE_REAL* query,
                             COPSE_REAL radius) {
  COPSE_POINTS_OWN(walk) walk = {.marks = 0};
  COPSE_OWN(start_around)(&walk.search, COPSE_POINTS_HEADER(index), query, radius, COPSE_NPOS);
  COPSE_OWN(trim_trail)(&walk.search);
  return walk;
}

COPSE_FUNCTION bool COPSE_POINTS_OWN(next)(COPSE_POINTS_OWN(walk) * walk, copse_row* row,
                                           COPSE_REAL* distance) {
  COPSE_OWN(search)* own = &walk->search;
  while (walk->marks == 0) {
    if (own->first < own->end) {
      walk->marks = COPSE_OWN(mark_wanted)(own, COPSE_BALL, &walk->base);
    } else if (!COPSE_OWN(advance)(own, COPSE_BALL)) {
      return false;
    }
  }
  const uint position = walk->base + COPSE_OWN(take_mark)(&walk->marks);
  COPSE_REAL point[COPSE_AXES];
  COPSE_OWN(read_point)(own, position, point);
  *row = COPSE_OWN(row_at)(own, position);
  *distance = COPSE_OWN(length_to_point)(&own->from, point);
  return true;
}

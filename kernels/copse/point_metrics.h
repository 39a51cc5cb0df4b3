// How far a point or a box lies from a query. Read after point_numbers.h, and as often.
//
// A `length` is the distance that users get, and has the same bits on every device. A `measure`
// grows with it and is quick, but only nearly right: a search goes by measures wherever they leave
// no doubt. Both are made from the gaps along the axes, which for a box are those to its nearest
// side. Rounding keeps order, so no point in a box is nearer than the box.
//
// With COPSE_EXACT_MEASURES, a Euclidean measure is the very sum whose root is the length.
//
// Lengths are ordered by their bits, so none may be -0. The higher of 0 and -0 may be either.

// The library's kernels are built for one metric. Others read it from the index.
#ifdef COPSE_FIXED_METRIC
#define COPSE_METRIC_OF(probe) COPSE_FIXED_METRIC
#define COPSE_WRAPS(probe) (COPSE_FIXED_WRAPS != 0)
#else
#define COPSE_METRIC_OF(probe) (probe)->metric
#define COPSE_WRAPS(probe) (probe)->wraps
#endif
#define COPSE_ON_SPHERE(probe) \
  (COPSE_AXES_OF(probe) == 2 && COPSE_METRIC_OF(probe) == COPSE_GREAT_CIRCLE)
#define COPSE_LONGITUDE (COPSE_AXIS_ROOM > 1 ? 1 : 0)
#define COPSE_EACH_AXIS(probe) \
  COPSE_UNROLL for (copse_u32 axis = 0; axis < COPSE_AXES_OF(probe); ++axis)

// More than all that rounding adds, relatively, to two measures and to the squares of two lengths.
#define COPSE_DOUBT(probe)                                                     \
  ((COPSE_REAL)(COPSE_ON_SPHERE(probe) ? 128 : 4 * COPSE_AXES_OF(probe) + 8) * \
   COPSE_BY_WIDTH(0x1p-24F, 0x1p-53))
// A sum of squares outside these may have lost digits to the range of its type.
#define COPSE_SMALL_SQUARE COPSE_BY_WIDTH(0x1p-80F, 0x1p-900)
#define COPSE_LARGE_SQUARE COPSE_BY_WIDTH(0x1p120F, 0x1p1000)
// In metres, on a sphere with a radius of 6,371,008.8.
#define COPSE_DIAMETER COPSE_LITERAL(12742017.6)
#define COPSE_HALF_EQUATOR COPSE_LITERAL(20015114.442035925)

// A query, and the space that it lies in.
typedef struct {
  COPSE_REAL at[COPSE_AXIS_ROOM];
  COPSE_REAL periods[COPSE_AXIS_ROOM];
  // Of its latitude, on the sphere.
  COPSE_REAL cosine;
  copse_u32 axes;
  copse_u32 metric;
  bool wraps;
} COPSE_OWN(probe);

typedef struct {
  COPSE_REAL low[COPSE_AXIS_ROOM];
  COPSE_REAL high[COPSE_AXIS_ROOM];
} COPSE_OWN(box);

typedef struct {
  COPSE_REAL along[COPSE_AXIS_ROOM];
  // On the sphere: the latitude at which the gap in longitude counts.
  COPSE_REAL latitude;
} COPSE_OWN(gaps);

COPSE_INLINE COPSE_OWN(gaps)
    COPSE_OWN(to_point)(const COPSE_OWN(probe) * from, const COPSE_REAL* point) {
  COPSE_OWN(gaps) apart;
  COPSE_EACH_AXIS(from) {
    const COPSE_REAL direct = COPSE_MATH(fabs)(point[axis] - from->at[axis]);
    apart.along[axis] =
        COPSE_WRAPS(from) ? COPSE_LOWER(direct, from->periods[axis] - direct) : direct;
  }
  apart.latitude = point[0];
  return apart;
}

// No point of the box has smaller gaps.
COPSE_INLINE COPSE_OWN(gaps)
    COPSE_OWN(to_box)(const COPSE_OWN(probe) * from, const COPSE_OWN(box) * bounds) {
  COPSE_OWN(gaps) apart;
  COPSE_EACH_AXIS(from) {
    const COPSE_REAL below = bounds->low[axis] - from->at[axis];
    const COPSE_REAL above = from->at[axis] - bounds->high[axis];
    const COPSE_REAL outside = COPSE_HIGHER(below, above);
    const COPSE_REAL direct = COPSE_MATH(fabs)(COPSE_HIGHER((COPSE_REAL)0, outside));
    const COPSE_REAL around = from->periods[axis] + COPSE_LOWER(below, above);
    apart.along[axis] = COPSE_WRAPS(from) ? COPSE_LOWER(direct, around) : direct;
  }
  apart.latitude = COPSE_HIGHER(-bounds->low[0], bounds->high[0]);
  return apart;
}

COPSE_INLINE COPSE_REAL COPSE_OWN(lowest_latitude)(const COPSE_OWN(box) * bounds) {
  const COPSE_REAL outside = COPSE_HIGHER(bounds->low[0], -bounds->high[0]);
  return COPSE_HIGHER((COPSE_REAL)0, outside);
}

// No point of the box has larger gaps.
COPSE_INLINE COPSE_OWN(gaps)
    COPSE_OWN(across_box)(const COPSE_OWN(probe) * from, const COPSE_OWN(box) * bounds) {
  COPSE_OWN(gaps) apart;
  COPSE_EACH_AXIS(from) {
    const COPSE_REAL direct =
        COPSE_HIGHER(from->at[axis] - bounds->low[axis], bounds->high[axis] - from->at[axis]);
    apart.along[axis] =
        COPSE_WRAPS(from) ? COPSE_LOWER(direct, from->periods[axis] * COPSE_LITERAL(0.5)) : direct;
  }
  apart.latitude = COPSE_OWN(lowest_latitude)(bounds);
  return apart;
}

// The square of the sine of half the angle between the query and a place that lies so many degrees
// north and east of it, at that latitude.
COPSE_INLINE COPSE_REAL COPSE_OWN(haversine)(const COPSE_OWN(probe) * from, COPSE_REAL north,
                                             COPSE_REAL east, COPSE_REAL latitude) {
  const COPSE_REAL up = COPSE_OWN(sine)(north * COPSE_LITERAL(0.5));
  const COPSE_REAL across = COPSE_OWN(sine)(east * COPSE_LITERAL(0.5));
  return COPSE_MATH(fma)(from->cosine * COPSE_OWN(cosine)(latitude), across * across, up * up);
}

COPSE_INLINE COPSE_REAL COPSE_OWN(measure)(const COPSE_OWN(probe) * from, COPSE_OWN(gaps) apart) {
  if (COPSE_ON_SPHERE(from)) {
    return COPSE_OWN(haversine)(from, apart.along[0], apart.along[COPSE_LONGITUDE], apart.latitude);
  }
  COPSE_REAL sum = 0;
  COPSE_EACH_AXIS(from) {
    const COPSE_REAL gap = apart.along[axis];
    if (COPSE_METRIC_OF(from) == COPSE_EUCLIDEAN) {
#ifdef COPSE_EXACT_MEASURES
      sum = axis == 0 ? COPSE_PRODUCT(gap, gap) : sum + COPSE_PRODUCT(gap, gap);
#else
      sum = axis == 0 ? gap * gap : sum + gap * gap;
#endif
    } else {
      sum = axis == 0                                  ? gap
            : COPSE_METRIC_OF(from) == COPSE_MANHATTAN ? sum + gap
                                                       : COPSE_HIGHER(sum, gap);
    }
  }
  return sum;
}

// Every measure above the result belongs to a greater length than this one does.
COPSE_INLINE COPSE_REAL COPSE_OWN(beyond_doubt)(const COPSE_OWN(probe) * from, COPSE_REAL measure) {
  return measure * (1 + COPSE_DOUBT(from)) + 2 * COPSE_SMALL_SQUARE;
}

// A measure below `*sure` belongs to less than this length, and one above `*reach` to more.
COPSE_INLINE void COPSE_OWN(measures_for)(const COPSE_OWN(probe) * from, COPSE_REAL length,
                                          COPSE_REAL* sure, COPSE_REAL* reach) {
  if (COPSE_ON_SPHERE(from)) {
    const COPSE_REAL degrees = length * (90 / COPSE_HALF_EQUATOR);
    const COPSE_REAL half_chord = COPSE_OWN(sine)(COPSE_LOWER((COPSE_REAL)90, degrees));
    const COPSE_REAL square = half_chord * half_chord;
    // In the far hemisphere, the measure of a box says little.
    *sure = COPSE_LOWER(COPSE_LITERAL(0.5), square * (1 - COPSE_DOUBT(from)) - COPSE_SMALL_SQUARE);
    *reach = COPSE_OWN(beyond_doubt)(from, square);
  } else if (COPSE_METRIC_OF(from) == COPSE_EUCLIDEAN) {
    *sure = COPSE_LOWER(COPSE_LARGE_SQUARE,
                        length * length * (1 - COPSE_DOUBT(from)) - COPSE_SMALL_SQUARE);
    *reach = COPSE_OWN(beyond_doubt)(from, length * length);
  } else {
    *sure = length;
    *reach = length;
  }
}

COPSE_INLINE COPSE_REAL COPSE_OWN(sum_of_squares)(const COPSE_OWN(probe) * from,
                                                  COPSE_OWN(gaps) apart, COPSE_REAL scale) {
  COPSE_REAL sum = 0;
  COPSE_EACH_AXIS(from) {
    const COPSE_REAL gap = apart.along[axis] * scale;
    sum = axis == 0 ? COPSE_PRODUCT(gap, gap) : sum + COPSE_PRODUCT(gap, gap);
  }
  return sum;
}

// For any metric but the great circle.
COPSE_INLINE COPSE_REAL COPSE_OWN(flat_length)(const COPSE_OWN(probe) * from,
                                               COPSE_OWN(gaps) apart) {
  if (COPSE_METRIC_OF(from) != COPSE_EUCLIDEAN) {
    return COPSE_OWN(measure)(from, apart);
  }
  COPSE_REAL sum = COPSE_OWN(sum_of_squares)(from, apart, 1);
  COPSE_REAL unit = 1;
  if (sum < COPSE_SMALL_SQUARE || sum > COPSE_LARGE_SQUARE) {
    // A power of two changes no digit.
    const bool is_small = sum < 1;
    sum = COPSE_OWN(sum_of_squares)(
        from, apart,
        is_small ? COPSE_BY_WIDTH(0x1p100F, 0x1p700) : COPSE_BY_WIDTH(0x1p-70F, 0x1p-600));
    unit = is_small ? COPSE_BY_WIDTH(0x1p-100F, 0x1p-700) : COPSE_BY_WIDTH(0x1p70F, 0x1p600);
  }
  return COPSE_OWN(root)(sum) * unit;
}

// Near 1 a haversine has few digits that count, so in the far hemisphere this goes by the way to
// the query's antipode: `opposite` degrees north, and at the latitude `widest`.
COPSE_INLINE COPSE_REAL COPSE_OWN(arc_length)(const COPSE_OWN(probe) * from, COPSE_OWN(gaps) apart,
                                              COPSE_REAL opposite, COPSE_REAL widest) {
  COPSE_REAL square = COPSE_OWN(measure)(from, apart);
  const bool is_far = square > COPSE_LITERAL(0.5);
  if (is_far) {
    square = COPSE_OWN(haversine)(from, opposite, 180 - apart.along[COPSE_LONGITUDE], widest);
    square = COPSE_LOWER(COPSE_LITERAL(0.5), square);
  }
  const COPSE_REAL angle = COPSE_OWN(angle_of)(square < COPSE_SMALL_SQUARE ? 0 : square);
  return is_far ? COPSE_MATH(fma)(angle, -COPSE_DIAMETER, COPSE_HALF_EQUATOR)
                : COPSE_PRODUCT(angle, COPSE_DIAMETER);
}

COPSE_INLINE COPSE_REAL COPSE_OWN(length_to_point)(const COPSE_OWN(probe) * from,
                                                   const COPSE_REAL* point) {
  const COPSE_OWN(gaps) apart = COPSE_OWN(to_point)(from, point);
  return COPSE_ON_SPHERE(from)
             ? COPSE_OWN(arc_length)(from, apart, COPSE_MATH(fabs)(point[0] + from->at[0]),
                                     point[0])
             : COPSE_OWN(flat_length)(from, apart);
}

// Whether the query cannot tell the box's points apart. Longitude counts for nothing where they or
// the query lie at a pole.
COPSE_INLINE bool COPSE_OWN(is_one_point)(const COPSE_OWN(probe) * from,
                                          const COPSE_OWN(box) * bounds) {
  if (COPSE_ON_SPHERE(from) && (from->cosine == 0 || COPSE_MATH(fabs)(bounds->low[0]) == 90)) {
    return bounds->low[0] == bounds->high[0];
  }
  bool same = true;
  COPSE_EACH_AXIS(from) { same = same && bounds->low[axis] == bounds->high[axis]; }
  return same;
}

// No point of the box is nearer. If the box is one point, this is its length.
COPSE_INLINE COPSE_REAL COPSE_OWN(length_to_box)(const COPSE_OWN(probe) * from,
                                                 const COPSE_OWN(box) * bounds) {
  const COPSE_OWN(gaps) apart = COPSE_OWN(to_box)(from, bounds);
  if (!COPSE_ON_SPHERE(from)) {
    return COPSE_OWN(flat_length)(from, apart);
  }
  const COPSE_REAL opposite =
      COPSE_HIGHER(-(bounds->low[0] + from->at[0]), bounds->high[0] + from->at[0]);
  const COPSE_REAL length =
      COPSE_OWN(arc_length)(from, apart, opposite, COPSE_OWN(lowest_latitude)(bounds));
  // The rounding of the series does not keep order.
  return COPSE_OWN(is_one_point)(from, bounds) ? length : length * (1 - COPSE_DOUBT(from) / 4);
}

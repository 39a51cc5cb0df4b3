// The numbers of a point_index, in OpenCL C and in C++. Read once for each type of coordinate and
// number of axes: the device sets COPSE_BITS and COPSE_AXES, and the host reads it inside a class
// template of `Real` and `Word`.
#include <copse/query.h>

#ifndef COPSE_POINT_NUMBERS_H
#define COPSE_POINT_NUMBERS_H

// As copse::metric.
#define COPSE_EUCLIDEAN 0U
#define COPSE_MANHATTAN 1U
#define COPSE_CHEBYSHEV 2U
#define COPSE_GREAT_CIRCLE 3U

#define COPSE_MOST_AXES 16

#ifdef __cplusplus
#define COPSE_REAL Real
#define COPSE_REAL_BITS Word
#define COPSE_BITS_OF(real) std::bit_cast<Word>(real)
#define COPSE_REAL_OF(bits) std::bit_cast<Real>(bits)
#define COPSE_MATH(name) std::name
#define COPSE_BY_WIDTH(narrow, wide) (sizeof(Real) == 4 ? (Real)(narrow) : (Real)(wide))
#define COPSE_INLINE COPSE_FUNCTION
#define COPSE_AXES_OF(probe) (probe)->axes
#define COPSE_AXIS_ROOM COPSE_MOST_AXES
#else
#define COPSE_REAL_32 float
#define COPSE_REAL_64 double
#define COPSE_REAL_BITS_32 uint
#define COPSE_REAL_BITS_64 ulong
#define COPSE_BY_WIDTH_32(narrow, wide) (narrow)
#define COPSE_BY_WIDTH_64(narrow, wide) (wide)
#define COPSE_REAL COPSE_JOIN(COPSE_REAL, COPSE_BITS)
#define COPSE_REAL_BITS COPSE_JOIN(COPSE_REAL_BITS, COPSE_BITS)
#define COPSE_BITS_OF(real) COPSE_JOIN(as, COPSE_REAL_BITS)(real)
#define COPSE_REAL_OF(bits) COPSE_JOIN(as, COPSE_REAL)(bits)
#define COPSE_MATH(name) name
#define COPSE_BY_WIDTH(narrow, wide) COPSE_JOIN(COPSE_BY_WIDTH, COPSE_BITS)(narrow, wide)
// Only what is inlined keeps a search's arrays in registers.
#define COPSE_INLINE COPSE_FUNCTION __attribute__((always_inline))
#define COPSE_AXES_OF(probe) COPSE_AXES
#define COPSE_AXIS_ROOM COPSE_AXES
#endif

// A literal of the coordinates' type, since a device may lack `double`.
#define COPSE_LITERAL(digits) COPSE_BY_WIDTH(digits##F, digits)
#define COPSE_INFINITY ((COPSE_REAL)INFINITY)

// These ignore a NaN in `b`. The first form is one instruction on a GPU, and the second on a CPU.
#if defined(COPSE_FIXED_METRIC) && COPSE_LANES == 4
#define COPSE_LOWER(a, b) fmin(a, b)
#define COPSE_HIGHER(a, b) fmax(a, b)
#else
#define COPSE_LOWER(a, b) ((b) < (a) ? (b) : (a))
#define COPSE_HIGHER(a, b) ((b) > (a) ? (b) : (a))
#endif

// A rounded product, which no compiler can fuse with the sum that it goes into.
#define COPSE_PRODUCT(a, b) COPSE_MATH(fma)(a, b, (COPSE_REAL)0)

#endif

#undef COPSE_INDEX
#define COPSE_INDEX COPSE_JOIN(copse_points, COPSE_AXES)

// The square root, correctly rounded. A device's own may be three places off for a `float`. The
// right one is the s with s * (s - ulp) < square <= s * (s + ulp), and fma compares those exactly.
COPSE_INLINE COPSE_REAL COPSE_OWN(root)(COPSE_REAL square) {
  COPSE_REAL_BITS bits = COPSE_BITS_OF(COPSE_MATH(sqrt)(square));
#if COPSE_BITS == 32
  if (square > 0) {
    while (fma(as_float(bits), as_float(bits + 1), -square) < 0) {
      ++bits;
    }
    while (fma(as_float(bits), as_float(bits - 1), -square) >= 0) {
      --bits;
    }
  }
#endif
  return COPSE_REAL_OF(bits);
}

// The sine of 0 to 90 degrees, by its Taylor series. Unlike the built-in one, it has the same bits
// on every device.
COPSE_INLINE COPSE_REAL COPSE_OWN(sine)(COPSE_REAL degrees) {
  const COPSE_REAL terms[10] = {
      COPSE_LITERAL(1.9572941063391263e-20), COPSE_LITERAL(-8.22063524662433e-18),
      COPSE_LITERAL(2.8114572543455206e-15), COPSE_LITERAL(-7.647163731819816e-13),
      COPSE_LITERAL(1.6059043836821613e-10), COPSE_LITERAL(-2.505210838544172e-08),
      COPSE_LITERAL(2.7557319223985893e-06), COPSE_LITERAL(-1.984126984126984e-04),
      COPSE_LITERAL(8.333333333333333e-03),  COPSE_LITERAL(-1.6666666666666666e-01)};
  const int first = sizeof(COPSE_REAL) == 4 ? 4 : 0;
  const COPSE_REAL angle = degrees * COPSE_LITERAL(0.017453292519943295);
  const COPSE_REAL square = angle * angle;
  COPSE_REAL sum = terms[first];
  COPSE_UNROLL for (int i = first + 1; i < 10; ++i) {
    sum = COPSE_MATH(fma)(sum, square, terms[i]);
  }
  return COPSE_MATH(fma)(sum * square, angle, angle);
}

// Of -90 to 90 degrees.
COPSE_INLINE COPSE_REAL COPSE_OWN(cosine)(COPSE_REAL degrees) {
  return COPSE_OWN(sine)(90 - COPSE_MATH(fabs)(degrees));
}

// The angle in radians whose sine has this square, of at most a half. The terms are those of the
// Taylor series, economised by Chebyshev polynomials to an error of 2e-17.
COPSE_INLINE COPSE_REAL COPSE_OWN(angle_of)(COPSE_REAL square) {
  const COPSE_REAL terms[19] = {
      COPSE_LITERAL(0.8605624167432999),   COPSE_LITERAL(-3.1924964257154618),
      COPSE_LITERAL(5.636825685070162),    COPSE_LITERAL(-6.133046091230669),
      COPSE_LITERAL(4.595840708051755),    COPSE_LITERAL(-2.481533431618993),
      COPSE_LITERAL(1.009703007844176),    COPSE_LITERAL(-0.3003949724379335),
      COPSE_LITERAL(0.07874145631391548),  COPSE_LITERAL(-0.004258336782959642),
      COPSE_LITERAL(0.011451674687957235), COPSE_LITERAL(0.011384018246385543),
      COPSE_LITERAL(0.013976922377730513), COPSE_LITERAL(0.017352156380215217),
      COPSE_LITERAL(0.02237217936182125),  COPSE_LITERAL(0.03038194403324554),
      COPSE_LITERAL(0.044642857147254605), COPSE_LITERAL(0.07499999999998137),
      COPSE_LITERAL(0.16666666666666669)};
  COPSE_REAL sum = terms[0];
  COPSE_UNROLL for (int i = 1; i < 19; ++i) { sum = COPSE_MATH(fma)(sum, square, terms[i]); }
  const COPSE_REAL sine = COPSE_OWN(root)(square);
  return COPSE_MATH(fma)(sum * square, sine, sine);
}

// A coordinate on an axis that wraps at `period`, which is infinite if it does not. The result is
// from 0 to below the period; or if `centred`, from minus half of it to below a half.
COPSE_FUNCTION COPSE_REAL COPSE_OWN(wrapped)(COPSE_REAL value, COPSE_REAL period, bool centred) {
  const COPSE_REAL start = centred ? period * COPSE_LITERAL(-0.5) : 0;
  const COPSE_REAL end = centred ? -start : period;
  if (period == COPSE_INFINITY || (value >= start && value < end)) {
    return value;
  }
  const COPSE_REAL rest = COPSE_MATH(fmod)(value, period);
  const COPSE_REAL moved = rest < start ? rest + period : rest >= end ? rest - period : rest;
  return moved == end ? start : moved;
}

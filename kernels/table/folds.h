// A fold is what a statistic needs to know of some values. Two folds join into one, and nothing is
// ever taken out of a fold. FOLD says which statistic, FLOATS whether the values are floats, and
// DECIMALS whether they are narrow decimals (1) or wide ones (2).
//
// Each kind has:
//   element_of:  a number of the column, in the form that folds read. That of a null is zero.
//   with:        a fold and one more element
//   joined:      two folds. The fold of no values has only zeros.
//   settled:     the same fold, as a tree best keeps it
//   write_fold:  writes the statistic of a fold of one or more values, or the sum of any
#ifndef COPSE_FOLDS_H
#define COPSE_FOLDS_H

#pragma OPENCL FP_CONTRACT OFF

#define WORDS (DECIMALS == 2 ? 3 : 2)
#include <algorithms/exact_sums.h>
#include <algorithms/tallies.h>

// As in folds.hpp.
#define TOTAL 0
#define BEST 1
#define SPREAD 2
#define WRAPPING 3
typedef struct {
  // The types of the values and of the results.
  uint type;
  uint result;
  // MINIMUM or MAXIMUM.
  uint operation;
  uint is_mean;
  // A window with fewer values has no result.
  uint least_values;
  // The digits after the point of a decimal, and ten to that power as a double.
  int tens;
  ulong unit;
  long least_sum;
  // The power of two by which doubles are scaled. If the kernels tell of values so huge or tiny
  // that a fold may leave the range, the host runs them again with a zoom.
  int zoom;
  uint unused;
} fold_plan;

// What the kernels tell the host, as bits.
#define OVERFLOWED 1U
#define SAW_HUGE 2U
#define SAW_TINY 4U

#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
#define HAS_DOUBLES 1
typedef double real;
#define AS_REAL as_double
#define BITS_OF as_ulong
#else
#define HAS_DOUBLES 0
typedef float real;
#define AS_REAL(bits) as_float((uint)(bits))
#define BITS_OF as_uint
#endif

#if DECIMALS == 2
typedef fixed element;
#define NO_ELEMENT fixed_of(0, 0)
#else
typedef ulong element;
#define NO_ELEMENT 0
#endif

COPSE_FUNCTION real real_of(ulong bits, uint type) {
  return type == COPSE_F32 ? as_float((uint)bits) : AS_REAL(bits);
}

COPSE_FUNCTION void tell(global uint* news, uint seen) {
  if (seen != 0 && (seen & ~*news) != 0) {
    atomic_or(news, seen);
  }
}

#if HAS_DOUBLES
COPSE_FUNCTION double power_of_two(int exponent) {
  return as_double((ulong)(1023 + exponent) << 52);
}
#endif

// With a zoom, it changes only the results that were out of range without.
COPSE_FUNCTION void store_zoomed(global void* results, uint row, fold_plan plan, real number) {
  if (plan.result == COPSE_F32) {
    ((global float*)results)[row] = (float)number;
    return;
  }
#if HAS_DOUBLES
  global double* own = (global double*)results + row;
  if (plan.zoom == 0 || (plan.zoom < 0 ? !isfinite(*own) : *own < 0x1p-400 && isfinite(number))) {
    *own = number * power_of_two(-plan.zoom);
  }
#endif
}

#if FOLD == TOTAL && FLOATS
#include <table/float_sum_fold.h>
#elif FOLD == TOTAL
#include <table/exact_sum_fold.h>
#elif FOLD == WRAPPING
#include <table/wrapping_sum_fold.h>
#elif FOLD == BEST
#include <table/best_fold.h>
#else
#include <table/spread_fold.h>
#endif

#endif

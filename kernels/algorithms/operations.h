// Sums, minima and maxima of the numbers of column/numbers.h. Kernels take the argument
// `operation`, which a program for long columns fixes.
#ifndef COPSE_OPERATIONS_H
#define COPSE_OPERATIONS_H

#include <algorithms/fixed_point.h>

// As copse::detail::operation.
#define SUM 0U
#define MINIMUM 1U
#define MAXIMUM 2U

#ifdef FIXED_OPERATION
#define OPERATION FIXED_OPERATION
#else
#define OPERATION operation
#endif

COPSE_FUNCTION uint result_type(uint type, uint operation) {
  return operation == SUM && !is_float(type) ? COPSE_U64 : type;
}

COPSE_FUNCTION ulong sum_of(ulong a, ulong b, uint type) {
  if (type == COPSE_F32) {
    return as_uint(as_float((uint)a) + as_float((uint)b));
  }
  if (type != COPSE_F64) {
    return a + b;
  }
#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
  return as_ulong(as_double(a) + as_double(b));
#else
  const uint lead = max(lead_of(a, type), lead_of(b, type));
  const fixed sum = copse_minus_128(to_fixed(a, type, lead), negated(to_fixed(b, type, lead)));
  return from_fixed(sum, type, lead);
#endif
}

// Whether `after` has wrapped from `before`, or is signed and less than `least`.
COPSE_FUNCTION bool overflows(ulong before, ulong after, uint type, long least) {
  return is_signed(type)
             ? ((long)after < (long)before) != ((long)(after - before) < 0) || (long)after < least
             : after < before;
}

// A number of the type's width that is greater for the better of two minima or maxima. A NaN
// beats all, and zero stands for the operation's identity.
COPSE_FUNCTION ulong merit_of(ulong number, uint type, uint operation) {
  // Without branches, so that a CPU takes whole vectors, whatever the type is.
  const ulong sign = sign_bit(type);
  const ulong ones = 2 * sign - 1;
  const ulong size = number & (sign - 1);
  const ulong below_zero = (is_float(type) & (size != 0) & ((number & sign) != 0)) ? ULONG_MAX : 0;
  const ulong ordered = (number ^ (is_signed(type) ? sign : 0)) | (is_float(type) ? sign : 0);
  const ulong nan = size > (is_float(type) ? infinity_of(type) : ULONG_MAX) ? ULONG_MAX : 0;
  return ((ordered ^ below_zero ^ (operation == MINIMUM ? ULONG_MAX : 0)) | nan) & ones;
}

// Only the type's own bits of the result are right.
COPSE_FUNCTION ulong number_with(ulong merit, uint type, uint operation) {
  const ulong ones = 2 * sign_bit(type) - 1;
  const ulong ordered = operation == MINIMUM ? merit ^ ones : merit;
  if (!is_float(type)) {
    return is_signed(type) ? ordered ^ sign_bit(type) : ordered;
  }
  if (merit == 0) {
    return infinity_of(type) | (operation == MINIMUM ? 0 : sign_bit(type));
  }
  return merit == ones ? nan_of(type) : copse_decode_half(ordered, type);
}

#endif

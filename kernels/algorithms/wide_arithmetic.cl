// Arithmetic and comparisons in 128 bits, for decimals, row by row.
#include <algorithms/fixed_point.h>
#include <algorithms/row_shares.h>

// The size has a bit to spare beyond 38 digits, so an operand that has overflowed could not have
// been cancelled by the other.
typedef struct {
  fixed size;
  bool negative;
} sized;

COPSE_FUNCTION bool is_zero(fixed a) { return (a.low | a.high) == 0; }

COPSE_FUNCTION fixed plus(fixed a, fixed b) {
  return fixed_of(a.low + b.low, a.high + b.high + (a.low + b.low < a.low));
}

COPSE_FUNCTION fixed with_sign(fixed a, bool negative) { return negative ? negated(a) : a; }

COPSE_FUNCTION sized sized_of(fixed a) {
  const sized both = {with_sign(a, (long)a.high < 0), (long)a.high < 0};
  return both;
}

COPSE_FUNCTION fixed times(fixed a, fixed b, uint* faults) {
  fixed product = fixed_of(a.low * b.low, mul_hi(a.low, b.low));
  if ((a.high | b.high) != 0) {
    const ulong high = a.high | b.high;
    const ulong low = a.high != 0 ? b.low : a.low;
    product.high += high * low;
    *faults |= (a.high != 0 && b.high != 0) || mul_hi(high, low) != 0 || product.high < high * low;
  }
  return product;
}

COPSE_FUNCTION fixed load_wide(const global void* numbers, operand_form form, ulong row) {
  if (!numbers) {
    return fixed_of(form.every[0], form.every[1]);
  }
  if (form.wide) {
    const ulong2 halves = ((const global ulong2*)numbers)[form.first + row];
    return fixed_of(halves.y, halves.x);
  }
  const ulong number = load_number(numbers, form.first + row, form.type);
  return fixed_of(number, form.type == COPSE_U64 ? 0 : (ulong)((long)number >> 63));
}

COPSE_FUNCTION fixed factor_of(operand_form form) {
  return fixed_of(form.factor[0], form.factor[1]);
}

COPSE_FUNCTION sized scaled_operand(fixed given, operand_form form, uint* faults) {
  sized own = sized_of(given);
  if (form.factor[0] != 1) {
    own.size = times(own.size, factor_of(form), faults);
  }
  return own;
}

// The size of the result, for a divisor that is not zero. The dividend is `rest` times `factor`,
// which may pass 128 bits if the divisor has only 127. A quotient that passes them wraps.
RARE fixed divided_sizes(fixed rest, fixed factor, fixed divisor, uint step, bool signs_differ) {
  fixed quotient = fixed_of(0, 0);
  if ((rest.high | divisor.high) == 0) {
    quotient.low = rest.low / divisor.low;
    rest.low -= quotient.low * divisor.low;
  } else {
    ROLLED for (int bit = (int)copse_width_128(rest) - (int)copse_width_128(divisor); bit >= 0;
                --bit) {
      const fixed part = shifted(divisor, bit);
      const bool fits = !copse_less_128(rest, part);
      rest = fits ? copse_minus_128(rest, part) : rest;
      quotient = copse_plus_128(plus(quotient, quotient), fits);
    }
  }
  const fixed first_quotient = quotient;
  const fixed first_rest = rest;
  // Each further bit of the factor doubles both, and then a set one adds the first ones.
  ROLLED for (int turn = 2 * (int)copse_width_128(factor) - 3; turn >= 0; --turn) {
    const bool doubles = turn % 2 != 0;
    if (doubles || shifted(factor, -(turn / 2)).low % 2 != 0) {
      rest = plus(rest, doubles ? rest : first_rest);
      const bool fits = !copse_less_128(rest, divisor);
      rest = fits ? copse_minus_128(rest, divisor) : rest;
      quotient = copse_plus_128(plus(quotient, doubles ? quotient : first_quotient), fits);
    }
  }
  const fixed lacking = copse_minus_128(divisor, rest);
  const bool crosses = signs_differ && !is_zero(rest);
  if (step == COPSE_REMAINDER) {
    return crosses ? lacking : rest;
  }
  const bool nearer_above =
      copse_equal_128(lacking, rest) ? quotient.low % 2 != 0 : copse_less_128(lacking, rest);
  return copse_plus_128(quotient, step == COPSE_FLOOR_DIVIDE     ? crosses
                                  : step == COPSE_ROUNDED_DIVIDE ? nearer_above
                                                                 : false);
}

#ifdef HAS_DOUBLES
COPSE_FUNCTION double double_of(fixed size) {
  return (double)size.high * 0x1p64 + (double)size.low;
}

// The leading 53 bits, and the rest.
COPSE_FUNCTION double2 parts_of(fixed size) {
  const int surplus = (int)copse_width_128(size) - 53;
  if (surplus <= 0) {
    return (double2)((double)size.low, 0);
  }
  const fixed lead = shifted(shifted(size, -surplus), surplus);
  return (double2)(double_of(lead), double_of(copse_minus_128(size, lead)));
}

// Of an operand's size times its factor.
RARE double2 scaled_parts(fixed given, fixed factor) {
  const double2 a = parts_of(sized_of(given).size);
  const double2 b = parts_of(factor);
  const double lead = a.x * b.x;
  return (double2)(lead, fma(a.x, b.x, -lead) + fma(a.x, b.y, a.y * b.x));
}

// What a first division loses, also of the bits past a double's, is divided and added after it.
RARE double quotient_of(double2 a, double2 b) {
  const double first = a.x / b.x;
  if (b.x == 0 || (a.y == 0 && b.y == 0)) {
    return first;
  }
  return first + fma(-first, b.y, fma(-first, b.x, a.x) + a.y) / b.x;
}

COPSE_FUNCTION void store_real(global void* results, ulong row, uint type, double size,
                               bool negative) {
  const double number = negative ? -size : size;
  store_number(results, row, type, type == COPSE_F64 ? as_ulong(number) : as_uint((float)number));
}
#endif

COPSE_FUNCTION __attribute__((always_inline)) uint combine_wide_row(
    const global void* left, operand_form left_form, const global void* right,
    operand_form right_form, const global uchar* mask, step_form how, ulong row,
    global void* results) {
  const fixed left_bits = load_wide(left, left_form, row);
  const fixed right_bits = load_wide(right, right_form, row);
  if (how.step == COPSE_COMPARE) {
    const bool less = left_bits.high == right_bits.high
                          ? left_bits.low < right_bits.low
                          : (long)left_bits.high < (long)right_bits.high;
    ((global uchar*)results)[row] =
        (uchar)holds(how.outcomes, less, copse_equal_128(left_bits, right_bits));
    return 0;
  }
  uint left_faults = 0;
  uint right_faults = 0;
  sized a = scaled_operand(left_bits, left_form, &left_faults);
  const sized b = scaled_operand(right_bits, right_form, &right_faults);
  uint faults = left_faults | right_faults;
#ifdef HAS_DOUBLES
  if (how.real && how.step <= COPSE_FLOOR_DIVIDE) {
    const double size = quotient_of(scaled_parts(left_bits, factor_of(left_form)),
                                    scaled_parts(right_bits, factor_of(right_form)));
    // A floor makes no difference to a double that is so large.
    if (how.step == COPSE_DIVIDE || (size >= 0x1p126 && !is_zero(right_bits))) {
      store_real(results, row, how.type, size, a.negative != b.negative);
      return 0;
    }
  }
#endif
  if (how.step == COPSE_MULTIPLY) {
    a.size = times(a.size, b.size, &faults);
    a.negative ^= b.negative;
  } else if (how.step <= COPSE_SUBTRACT) {
    if (a.negative == (b.negative != (how.step == COPSE_SUBTRACT))) {
      a.size = plus(a.size, b.size);
      faults |= copse_less_128(a.size, b.size);
    } else {
      const bool turns = copse_less_128(a.size, b.size);
      a.size = with_sign(copse_minus_128(a.size, b.size), turns);
      a.negative ^= turns;
    }
  } else if (how.step <= COPSE_ROUNDED_DIVIDE) {
    if (is_zero(right_bits)) {
      return COPSE_DIVIDED_BY_ZERO;
    }
    // All divisors beyond 128 bits give one result, or else one that overflows.
    a.size = divided_sizes(left_faults ? sized_of(left_bits).size : a.size,
                           left_faults ? factor_of(left_form) : fixed_of(1, 0),
                           right_faults ? fixed_of(ULONG_MAX, ULONG_MAX) : b.size, how.step,
                           a.negative != b.negative);
    faults = 0;
    a.negative = how.step == COPSE_REMAINDER ? b.negative : a.negative != b.negative;
  } else if (how.step == COPSE_CHOOSE) {
    a = mask[row] != 0 ? a : b;
#ifdef HAS_DOUBLES
  } else if (how.step == COPSE_FROM_FLOAT) {
    const double number =
        left_form.type == COPSE_F64 ? as_double(left_bits.low) : as_float((uint)left_bits.low);
    const double size = rint(fabs(number) * as_double(right_bits.low));
    if (!(size < 0x1p127)) {
      return COPSE_OVERFLOWED;
    }
    const double high = floor(size * 0x1p-64);
    a.size = fixed_of((ulong)(size - high * 0x1p64), (ulong)high);
    a.negative = number < 0;
#endif
  } else if (how.step != COPSE_TO_FLOAT) {
    a.negative = false;
  }
#ifdef HAS_DOUBLES
  if (how.real && how.step != COPSE_FROM_FLOAT) {
    const double2 power = (double2)(how.step == COPSE_TO_FLOAT ? as_double(right_bits.low) : 1, 0);
    store_real(results, row, how.type, quotient_of(parts_of(a.size), power),
               a.negative && !is_zero(a.size));
    return 0;
  }
#endif
  const fixed limit = a.negative ? negated(fixed_of(how.least[0], how.least[1]))
                                 : fixed_of(how.most[0], how.most[1]);
  const fixed result = with_sign(a.size, a.negative);
  if (how.wide) {
    ((global ulong2*)results)[row] = (ulong2)(result.high, result.low);
  } else {
    store_number(results, row, how.type, result.low);
  }
  return faults | copse_less_128(limit, a.size);
}

APART uint combine_wide_share(const global void* left, operand_form left_form,
                              const global void* right, operand_form right_form,
                              const global uchar* mask, ulong first, ulong count, step_form how,
                              global void* results) {
  uint faults = 0;
  EACH_LONG_ROW(row, first, count) {
    const uint found =
        combine_wide_row(left, left_form, right, right_form, mask, how, row, results);
    faults |= found != 0 && mask && mask[row] != 0 ? 0 : found;
  }
  return faults;
}

// As `combine`.
GROUP_KERNEL combine_wide(const global void* restrict left, operand_form left_form,
                          const global void* restrict right, operand_form right_form,
                          const global uchar* restrict mask, ulong count, step_form how,
                          global void* restrict results, volatile global uint* faults) {
  report(faults, combine_wide_share(left, left_form, right, right_form, mask,
                                    COPSE_ITEM * LONG_SHARE, count, how, results));
}

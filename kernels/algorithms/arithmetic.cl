// Arithmetic, logic and comparisons of numbers of up to 64 bits, row by row.
#include <algorithms/row_shares.h>
#include <column/numbers.h>

#pragma OPENCL FP_CONTRACT OFF

// A float32 that is computed as a double and then rounded is the nearest one, also for a division,
// which OpenCL does not promise of its floats.
#ifdef HAS_DOUBLES
typedef double real;
#else
typedef float real;
#endif

#define LOAD_AS(type) \
  EACH { own[k] = load_number(numbers, form.first + ROW, type); }

APART void load_operand(const global void* numbers, operand_form form, row_tile tile,
                        private ulong* own) {
  const uint type = form.type;
  if (!numbers) {
    EACH { own[k] = form.every[0]; }
  } else if (bits_of(type) == 64) {
    LOAD_AS(COPSE_U64)
  } else if (type == COPSE_I32) {
    LOAD_AS(COPSE_I32)
  } else if (bits_of(type) == 32) {
    LOAD_AS(COPSE_U32)
  } else {
    if (bits_of(type) == 16) {
      LOAD_AS(COPSE_U16)
    } else {
      LOAD_AS(COPSE_U8)
    }
    const ulong sign = is_signed(type) ? sign_bit(type) : 0;
    EACH { own[k] = (own[k] ^ sign) - sign; }
  }
}

#define STORE_AS(type) \
  EACH { store_number(results, ROW, type, own[k]); }

APART void store_results(const private ulong* own, uint type, row_tile tile, global void* results) {
  if (bits_of(type) == 64) {
    STORE_AS(COPSE_U64)
  } else if (bits_of(type) == 32) {
    STORE_AS(COPSE_U32)
  } else if (bits_of(type) == 16) {
    STORE_AS(COPSE_U16)
  } else {
    STORE_AS(COPSE_U8)
  }
}

// An integer that becomes a `single` float is rounded only once.
APART void to_reals(const private ulong* own, uint type, bool single, row_tile tile,
                    private real* reals) {
  if (type == COPSE_F32) {
    EACH { reals[k] = as_float((uint)own[k]); }
#ifdef HAS_DOUBLES
  } else if (type == COPSE_F64) {
    EACH { reals[k] = as_double(own[k]); }
#endif
  } else if (type == COPSE_U64) {
    EACH { reals[k] = single ? (float)own[k] : (real)own[k]; }
  } else {
    EACH { reals[k] = single ? (float)(long)own[k] : (real)(long)own[k]; }
  }
}

RARE real floored_real(real a, real b, uint step) {
  const real rest = fmod(a, b);
  const bool crosses = rest != 0 && (rest < 0) != (b < 0);
  if (step == COPSE_REMAINDER) {
    return rest == 0 ? copysign(rest, b) : crosses ? rest + b : rest;
  }
  const real quotient = a / b;
  return b == 0 ? quotient : copysign(rint((a - rest) / b) - (crosses ? 1 : 0), quotient);
}

// The results replace `a`. Gives the faults.
APART uint compute_reals(private ulong* a, uint a_type, const private ulong* b, uint b_type,
                         uint step, uint type, row_tile tile) {
  real x[SHARE];
  real y[SHARE];
  to_reals(a, a_type, type == COPSE_F32, tile, x);
  if (step == COPSE_TRUNCATE) {
    uint wrong = 0;
    EACH {
      const real size = fabs(x[k]);
      const bool fits =
          type == COPSE_U64 ? x[k] > -1 && size < 0x1p64F : x[k] >= -0x1p63F && x[k] < 0x1p63F;
      const ulong whole = (ulong)(fits ? size : 0);
      a[k] = x[k] < 0 ? -whole : whole;
      wrong |= !fits;
    }
    return wrong;
  }
  to_reals(b, b_type, type == COPSE_F32, tile, y);
  if (step == COPSE_ADD) {
    EACH { x[k] += y[k]; }
  } else if (step == COPSE_SUBTRACT) {
    EACH { x[k] -= y[k]; }
  } else if (step == COPSE_MULTIPLY) {
    EACH { x[k] *= y[k]; }
  } else if (step == COPSE_DIVIDE) {
    EACH { x[k] /= y[k]; }
  } else {
    EACH { x[k] = floored_real(x[k], y[k], step); }
  }
#ifdef HAS_DOUBLES
  if (type == COPSE_F64) {
    EACH { a[k] = as_ulong(x[k]); }
    return 0;
  }
#endif
  EACH { a[k] = as_uint((float)x[k]); }
  return 0;
}

// The result, and its faults.
RARE ulong2 divided_integers(ulong a, ulong b, uint step, bool signs) {
  if (b == 0) {
    return (ulong2)(0, COPSE_DIVIDED_BY_ZERO);
  }
  const bool a_negative = signs && (long)a < 0;
  const bool b_negative = signs && (long)b < 0;
  const ulong size = (a_negative ? -a : a) / (b_negative ? -b : b);
  const ulong quotient = a_negative != b_negative ? -size : size;
  const bool crosses = a_negative != b_negative && quotient * b != a && step != COPSE_DIVIDE;
  const ulong floored = quotient - crosses;
  if (step == COPSE_REMAINDER) {
    return (ulong2)(a - floored * b, 0);
  }
  return step == COPSE_ROUND_DOWN
             ? (ulong2)(floored * b, (long)(floored * b) > (long)a)
             : (ulong2)(floored, a_negative && b_negative && (long)floored < 0);
}

// A CPU divides vectors of doubles far sooner than integers one by one, and a quotient of numbers
// of 52 bits never rounds to an integer that it is not. Tells whether it has divided the whole
// share.
COPSE_FUNCTION bool divide_as_doubles(private ulong* a, const private ulong* b, uint step,
                                      uint type, row_tile tile) {
#if ITEMS == 1 && defined(HAS_DOUBLES)
  const ulong bias = is_signed(type) ? 1UL << 51 : 0;
  ulong unfit = 0;
  EACH { unfit |= ((a[k] + bias) | (b[k] + bias)) >> 52 | (~b[k] & (b[k] - 1)) >> 63; }
  if (unfit == 0) {
    const ulong floors = step == COPSE_DIVIDE ? 0 : 1;
    const ulong gives_quotient = step <= COPSE_FLOOR_DIVIDE ? ULONG_MAX : 0;
    const ulong gives_rest = step == COPSE_REMAINDER ? ULONG_MAX : 0;
    EACH {
      const ulong cut = (ulong)(long)((double)(long)a[k] / (double)(long)b[k]);
      const ulong rest = a[k] - cut * b[k];
      const ulong quotient = cut - (((rest | -rest) & (rest ^ b[k])) >> 63 & floors);
      const ulong multiple = quotient * b[k];
      a[k] = bitselect(bitselect(multiple, a[k] - multiple, gives_rest), quotient, gives_quotient);
    }
  }
  return unfit == 0;
#else
  return false;
#endif
}

COPSE_FUNCTION ulong bitwise(ulong a, ulong b, uint step) {
  return (step == COPSE_EXCLUSIVE_OR ? 0 : a & b) | (step == COPSE_AND ? 0 : a ^ b);
}

// The results replace `a`. Gives the faults. If it `watches`, a signed result that has wrapped is a
// fault.
APART uint compute_integers(private ulong* a, const private ulong* b, uint step, uint type,
                            bool watches, row_tile tile) {
  ulong wrapped = 0;
  uint faults = 0;
  if (step == COPSE_ADD) {
    EACH {
      const ulong sum = a[k] + b[k];
      wrapped |= (sum ^ a[k]) & (sum ^ b[k]);
      a[k] = sum;
    }
  } else if (step == COPSE_SUBTRACT) {
    EACH {
      const ulong difference = a[k] - b[k];
      wrapped |= (a[k] ^ b[k]) & (difference ^ a[k]);
      a[k] = difference;
    }
  } else if (step == COPSE_MULTIPLY) {
    // Factors of 32 bits cannot wrap, and most are such.
    ulong large = 0;
    if (watches) {
      EACH { large |= (a[k] + 0x80000000U) | (b[k] + 0x80000000U); }
    }
    if (large >> 32 != 0) {
      EACH { faults |= mul_hi((long)a[k], (long)b[k]) != (long)(a[k] * b[k]) >> 63; }
    }
    EACH { a[k] *= b[k]; }
  } else if (step <= COPSE_ROUND_DOWN) {
    if (!divide_as_doubles(a, b, step, type, tile)) {
      EACH {
        const ulong2 both = divided_integers(a[k], b[k], step, is_signed(type));
        a[k] = both.x;
        faults |= (uint)both.y;
      }
    }
  } else if (step <= COPSE_EXCLUSIVE_OR) {
    EACH { a[k] = bitwise(a[k], b[k], step); }
  } else if (step == COPSE_ABSOLUTE) {
    EACH {
      a[k] = (long)a[k] < 0 ? -a[k] : a[k];
      wrapped |= a[k];
    }
  } else {
    EACH { a[k] += ROW * b[k]; }
  }
  return faults | (watches ? (uint)(wrapped >> 63) : 0);
}

// Into signed numbers of the same order.
APART void to_ranks(private ulong* own, uint type, row_tile tile) {
  if (is_float(type)) {
    const ulong sign = sign_bit(type);
    const long nan = (long)infinity_of(type) + 1;
    EACH {
      const long size = (long)(own[k] & (sign - 1));
      own[k] = (ulong)(size >= nan ? nan : (own[k] & sign) != 0 ? -size : size);
    }
  } else {
    EACH { own[k] ^= (ulong)LONG_MIN; }
  }
}

APART uint combine_share(const global void* left, operand_form left_form, const global void* right,
                         operand_form right_form, const global uchar* mask, step_form how,
                         bool checks, row_tile tile, global void* results) {
  ulong a[SHARE];
  ulong b[SHARE];
  load_operand(left, left_form, tile, a);
  load_operand(right, right_form, tile, b);
  uint faults = 0;
  if (how.step == COPSE_COMPARE) {
    if (is_float(left_form.type) || left_form.type == COPSE_U64 || right_form.type == COPSE_U64) {
      to_ranks(a, left_form.type, tile);
      to_ranks(b, right_form.type, tile);
    }
    EACH { a[k] = holds(how.outcomes, (long)a[k] < (long)b[k], a[k] == b[k]); }
  } else if (how.step == COPSE_CHOOSE) {
    EACH { a[k] = mask[ROW] != 0 ? a[k] : b[k]; }
  } else {
    if (mask) {
      // The elements of a null may be anything, but no step fails on these.
      EACH {
        const bool null = mask[ROW] != 0;
        a[k] = null ? 0 : a[k];
        b[k] = null ? 1 : b[k];
      }
    }
    faults = how.real
                 ? compute_reals(a, left_form.type, b, right_form.type, how.step, how.type, tile)
                 : compute_integers(a, b, how.step, how.type, checks && is_signed(how.type), tile);
    if (checks && how.most[0] - how.least[0] != ULONG_MAX) {
      ulong outside = 0;
      EACH { outside |= ((long)a[k] < (long)how.least[0]) | ((long)a[k] > (long)how.most[0]); }
      faults |= (uint)outside;
    }
  }
  store_results(a, how.type, tile, results);
  return faults;
}

// An operand without a buffer is a constant. `mask` is that of COPSE_CHOOSE, or else flags the rows
// that can have no fault. Only with `faults` does it look for those.
GROUP_KERNEL combine(const global void* restrict left, operand_form left_form,
                     const global void* restrict right, operand_form right_form,
                     const global uchar* restrict mask, ulong count, step_form how,
                     global void* restrict results, volatile global uint* faults) {
  if (COPSE_GROUP * SHARE * ITEMS >= count) {
    return;
  }
  const row_tile tile = OWN_TILE(count);
  report(faults,
         combine_share(left, left_form, right, right_form, mask, how, faults != 0, tile, results));
}

// A 1 in each byte that is not zero, in that word of the flags; or `every`, if there are none.
COPSE_FUNCTION ulong truths_of(const global ulong* flags, ulong word, ulong every) {
  const ulong low_bits = 0x7F7F7F7F7F7F7F7FUL;
  const ulong bytes = flags ? flags[word] : every;
  return ((((bytes & low_bits) + low_bits) | bytes) & ~low_bits) >> 7;
}

// Logic on eight flags at a time. A known operand that decides the result alone makes it no null.
GROUP_KERNEL combine_flags(const global ulong* left, ulong every_left,
                           const global ulong* left_nulls, const global ulong* right,
                           ulong every_right, const global ulong* right_nulls, ulong words,
                           uint step, global ulong* restrict results,
                           global ulong* restrict nulls) {
  const ulong first = COPSE_ITEM * LONG_SHARE;
  EACH_LONG_ROW(i, first, words) {
    const ulong a = truths_of(left, i, every_left);
    const ulong b = truths_of(right, i, every_right);
    results[i] = step == COPSE_AND_NOT ? a & ~b : bitwise(a, b, step);
    if (nulls) {
      const ulong a_null = truths_of(left_nulls, i, 0);
      const ulong b_null = truths_of(right_nulls, i, 0);
      const ulong flip = step == COPSE_AND ? ULONG_MAX : 0;
      const ulong decided = ((a ^ flip) & ~a_null) | ((b ^ flip) & ~b_null);
      nulls[i] = (a_null | b_null) & (step == COPSE_EXCLUSIVE_OR ? ULONG_MAX : ~decided);
    }
  }
}

// Signed integers of WORDS times 64 bits, the lowest first, which wrap. Any number of a column is
// one of them exactly, a float at the scale of its group's lead.
#ifndef COPSE_LONG_NUMBERS_H
#define COPSE_LONG_NUMBERS_H

#include <algorithms/fixed_point.h>

// The type of decimals of 128 bits, beside those of column/numbers.h. As in group_tally.cpp.
#define WIDE_DECIMAL 16U

// Unrolled, the words stay in registers. A file in which that does not matter defines this first.
#ifndef EACH_WORD
#define EACH_WORD(k) COPSE_UNROLL for (uint k = 0; k < WORDS; ++k)
#endif

typedef struct {
  ulong words[WORDS];
} long_number;

// An integer with its sign, or the bits of a float in the low half.
COPSE_FUNCTION fixed load_element(const global void* numbers, ulong i, uint type) {
  if (type == WIDE_DECIMAL) {
    const global ulong* halves = (const global ulong*)numbers + 2 * i;
    return fixed_of(halves[1], halves[0]);
  }
  const ulong number = load_number(numbers, i, type);
  return fixed_of(number, is_signed(type) ? sign_of(number) : 0);
}

COPSE_FUNCTION long_number lengthened(fixed a) {
  long_number all;
  EACH_WORD(k) { all.words[k] = k == 0 ? a.low : k == 1 ? a.high : sign_of(a.high); }
  return all;
}

// Number i among those of `width` words.
COPSE_FUNCTION long_number load_long(const global ulong* numbers, ulong i, uint width) {
  const global ulong* own = numbers + i * width;
  long_number all;
  EACH_WORD(k) { all.words[k] = k < width ? own[k] : sign_of(own[width - 1]); }
  return all;
}

COPSE_FUNCTION long_number long_sum(long_number a, long_number b) {
  ulong carry = 0;
  EACH_WORD(k) {
    const ulong part = b.words[k] + carry;
    a.words[k] += part;
    carry = (part < carry) | (a.words[k] < part);
  }
  return a;
}

COPSE_FUNCTION long_number long_negated(long_number a) {
  EACH_WORD(k) { a.words[k] = ~a.words[k]; }
  return long_sum(a, lengthened(fixed_of(1, 0)));
}

// To the right, of one that is not negative.
COPSE_FUNCTION long_number long_shifted(long_number a, uint by) {
  EACH_WORD(k) {
    const uint from = k + by / 64;
    const fixed two =
        fixed_of(from < WORDS ? a.words[from] : 0, from + 1 < WORDS ? a.words[from + 1] : 0);
    a.words[k] = shifted(two, -(int)(by % 64)).low;
  }
  return a;
}

// PoCL's `mul_hi` takes four multiplications, where a CPU needs one.
#if ITEMS == 1 && defined(__SIZEOF_INT128__)
#define HIGH_PRODUCT(a, b) (ulong)((unsigned __int128)(a) * (b) >> 64)
#else
#define HIGH_PRODUCT mul_hi
#endif

COPSE_FUNCTION __attribute__((always_inline)) long_number long_product(long_number a,
                                                                       long_number b) {
  long_number product = lengthened(fixed_of(0, 0));
  EACH_WORD(i) {
    ulong carry = 0;
    EACH_WORD(k) {
      if (k >= i) {
        const ulong low = a.words[i] * b.words[k - i] + carry;
        product.words[k] += low;
        carry = HIGH_PRODUCT(a.words[i], b.words[k - i]) + (low < carry) + (product.words[k] < low);
      }
    }
  }
  return product;
}

#endif

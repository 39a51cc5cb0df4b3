// Words: the unsigned integers of 32, 64 or 128 bits that indexes hold in place of keys.
#ifndef COPSE_WORD_H
#define COPSE_WORD_H

#include <copse/portable.h>

typedef copse_u32 copse_word_32;
typedef copse_u64 copse_word_64;
typedef struct __attribute__((aligned(16))) {
  copse_u64 low;
  copse_u64 high;
} copse_word_128;

#define COPSE_LESS COPSE_W(copse_less)
#define COPSE_EQUAL COPSE_W(copse_equal)
#define COPSE_MINUS COPSE_W(copse_minus)
#define COPSE_PLUS COPSE_W(copse_plus)
#define COPSE_XOR COPSE_W(copse_xor)
// The word whose every 64-bit half is `bits`.
#define COPSE_FILLED(bits) COPSE_W(copse_filled)(COPSE_NO_WORD, bits)
#define COPSE_LARGEST COPSE_FILLED(~(copse_u64)0)
#ifndef __cplusplus
#define COPSE_NO_WORD 0
#else
#define COPSE_NO_WORD ((const COPSE_WORD*)nullptr)  // Picks the overload.
#endif

#define COPSE_NATIVE_WORD(bits)                                                                    \
  COPSE_FUNCTION bool COPSE_FOR(copse_less, bits)(copse_word_##bits a, copse_word_##bits b) {      \
    return a < b;                                                                                  \
  }                                                                                                \
  COPSE_FUNCTION bool COPSE_FOR(copse_equal, bits)(copse_word_##bits a, copse_word_##bits b) {     \
    return a == b;                                                                                 \
  }                                                                                                \
  COPSE_FUNCTION copse_word_##bits COPSE_FOR(copse_minus, bits)(copse_word_##bits a,               \
                                                                copse_word_##bits b) {             \
    return a - b;                                                                                  \
  }                                                                                                \
  COPSE_FUNCTION copse_word_##bits COPSE_FOR(copse_plus, bits)(copse_word_##bits a, copse_u32 b) { \
    return a + b;                                                                                  \
  }                                                                                                \
  COPSE_FUNCTION copse_word_##bits COPSE_FOR(copse_xor, bits)(copse_word_##bits a,                 \
                                                              copse_word_##bits b) {               \
    return a ^ b;                                                                                  \
  }                                                                                                \
  COPSE_FUNCTION copse_word_##bits COPSE_FOR(copse_filled, bits)(const copse_word_##bits* type,    \
                                                                 copse_u64 pattern) {              \
    (void)type;                                                                                    \
    return (copse_word_##bits)pattern;                                                             \
  }                                                                                                \
  COPSE_FUNCTION copse_u32 COPSE_FOR(copse_width, bits)(copse_word_##bits a) {                     \
    return (bits)-COPSE_LEADING_ZEROS(a);                                                          \
  }                                                                                                \
  COPSE_FUNCTION copse_u32 COPSE_FOR(copse_bits_from, bits)(copse_word_##bits a, copse_u32 from) { \
    return (copse_u32)(a >> from);                                                                 \
  }
COPSE_NATIVE_WORD(32)
COPSE_NATIVE_WORD(64)
#undef COPSE_NATIVE_WORD

COPSE_FUNCTION bool COPSE_FOR(copse_less, 128)(copse_word_128 a, copse_word_128 b) {
  return a.high == b.high ? a.low < b.low : a.high < b.high;
}

COPSE_FUNCTION bool COPSE_FOR(copse_equal, 128)(copse_word_128 a, copse_word_128 b) {
  return ((a.high ^ b.high) | (a.low ^ b.low)) == 0;
}

COPSE_FUNCTION copse_word_128 COPSE_FOR(copse_minus, 128)(copse_word_128 a, copse_word_128 b) {
  const copse_word_128 difference = {a.low - b.low, a.high - b.high - (a.low < b.low ? 1U : 0U)};
  return difference;
}

COPSE_FUNCTION copse_word_128 COPSE_FOR(copse_plus, 128)(copse_word_128 a, copse_u32 b) {
  const copse_word_128 sum = {a.low + b, a.high + (a.low + b < b ? 1U : 0U)};
  return sum;
}

COPSE_FUNCTION copse_word_128 COPSE_FOR(copse_xor, 128)(copse_word_128 a, copse_word_128 b) {
  const copse_word_128 differing = {a.low ^ b.low, a.high ^ b.high};
  return differing;
}

COPSE_FUNCTION copse_word_128 COPSE_FOR(copse_filled, 128)(const copse_word_128* type,
                                                           copse_u64 pattern) {
  (void)type;
  const copse_word_128 filled = {pattern, pattern};
  return filled;
}

// The number of bits up to the highest that is set.
COPSE_FUNCTION copse_u32 COPSE_FOR(copse_width, 128)(copse_word_128 a) {
  return a.high != 0 ? 128 - COPSE_LEADING_ZEROS(a.high) : 64 - COPSE_LEADING_ZEROS(a.low);
}

// The 32 bits from position `from` upwards.
COPSE_FUNCTION copse_u32 COPSE_FOR(copse_bits_from, 128)(copse_word_128 a, copse_u32 from) {
  return (copse_u32)(from >= 64 ? a.high >> (from - 64)
                                : a.low >> from | a.high << 1 << (63 - from));
}

// Every bit of the word affects every bit of its hash, so regular keys spread like random ones.
COPSE_FUNCTION copse_u32 COPSE_FOR(copse_hash, 32)(copse_word_32 a) {
  a = (a ^ a >> 16) * 0x85EBCA6BU;
  a = (a ^ a >> 13) * 0xC2B2AE35U;
  return a ^ a >> 16;
}

COPSE_FUNCTION copse_u64 copse_mix(copse_u64 a) {
  a = (a ^ a >> 33) * 0xFF51AFD7ED558CCDUL;
  a = (a ^ a >> 33) * 0xC4CEB9FE1A85EC53UL;
  return a ^ a >> 33;
}

COPSE_FUNCTION copse_u32 COPSE_FOR(copse_hash, 64)(copse_word_64 a) {
  return (copse_u32)(copse_mix(a) >> 32);
}

COPSE_FUNCTION copse_u32 COPSE_FOR(copse_hash, 128)(copse_word_128 a) {
  return (copse_u32)(copse_mix(a.low + copse_mix(a.high)) >> 32);
}

#endif

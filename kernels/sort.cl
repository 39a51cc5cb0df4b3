// A stable radix sort of words with rows. Each work-item takes one chunk in order, and has its own
// counter for each digit; counts are stored digit by digit, so that one scan gives every position.
#include <copse/word.h>

#define DIGITS (1U << DIGIT_BITS)
#define PARTS (COPSE_BITS / 32)

COPSE_FUNCTION uint digit_of(COPSE_WORD key, uint shift) {
  return COPSE_W(copse_bits_from)(key, shift) & (DIGITS - 1);
}

// findings[0] is set if the keys are out of order; the rest get the bits in which any two differ.
kernel void survey(const global COPSE_WORD* keys, ulong count, ulong chunk, global uint* findings) {
  const ulong begin = COPSE_ITEM * chunk;
  if (begin >= count) {
    return;
  }
  uint found[1 + PARTS] = {0};
  COPSE_WORD previous = keys[begin == 0 ? 0 : begin - 1];
  for (ulong i = begin; i < min(begin + chunk, count); ++i) {
    const COPSE_WORD key = keys[i];
    found[0] |= COPSE_LESS(key, previous);
    for (uint part = 0; part < PARTS; ++part) {
      found[1 + part] |=
          COPSE_W(copse_bits_from)(key, 32 * part) ^ COPSE_W(copse_bits_from)(previous, 32 * part);
    }
    previous = key;
  }
  for (uint i = 0; i <= PARTS; ++i) {
    atomic_or(findings + i, found[i]);
  }
}

kernel void count_digits(const global COPSE_WORD* keys, ulong count, ulong chunk, uint shift,
                         global ulong* counts) {
  const ulong begin = COPSE_ITEM * chunk;
  if (begin >= count) {
    return;
  }
  uint seen[DIGITS] = {0};
  for (ulong i = begin; i < min(begin + chunk, count); ++i) {
    ++seen[digit_of(keys[i], shift)];
  }
  const ulong chunks = (count + chunk - 1) / chunk;
  for (uint digit = 0; digit < DIGITS; ++digit) {
    counts[digit * chunks + COPSE_ITEM] = seen[digit];
  }
}

// Without `rows`, each key's row is its position.
kernel void move_digits(const global COPSE_WORD* restrict keys, const global uint* restrict rows,
                        ulong count, ulong chunk, uint shift, const global ulong* restrict starts,
                        global COPSE_WORD* restrict moved_keys, global uint* restrict moved_rows) {
  const ulong begin = COPSE_ITEM * chunk;
  if (begin >= count) {
    return;
  }
  uint next[DIGITS];
  const ulong chunks = (count + chunk - 1) / chunk;
  for (uint digit = 0; digit < DIGITS; ++digit) {
    next[digit] = (uint)starts[digit * chunks + COPSE_ITEM];
  }
  for (ulong i = begin; i < min(begin + chunk, count); ++i) {
    const COPSE_WORD key = keys[i];
    const uint place = next[digit_of(key, shift)]++;
    moved_keys[place] = key;
    moved_rows[place] = rows ? rows[i] : (uint)i;
  }
}

// Strings of up to seven bytes as numbers.
#include <column/text.h>

// Sets each bit that any length has. Eight stands for all that are longer.
kernel void bound_lengths(const global ulong* offsets, ulong count, global uint* bound) {
  if (COPSE_ITEM < count) {
    const uint length = (uint)min(offsets[COPSE_ITEM + 1] - offsets[COPSE_ITEM], 8UL);
    if ((length & ~*(volatile global uint*)bound) != 0) {
      atomic_or(bound, length);
    }
  }
}

// The bytes, and then a set bit.
kernel void strings_as_words(const global ulong* characters, const global ulong* offsets,
                             ulong count, global ulong* words) {
  if (COPSE_ITEM < count) {
    const ulong start = offsets[COPSE_ITEM];
    const ulong length = offsets[COPSE_ITEM + 1] - start;
    words[COPSE_ITEM] = bytes_at(characters, start, length) | 1UL << 8 * length;
  }
}

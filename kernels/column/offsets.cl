// Offsets, such as those of strings.
#include <copse/portable.h>

// Flags, in the word of its block of 2^31, the first offset that decreases or passes `bytes`.
kernel void find_bad_offsets(const global ulong* offsets, ulong count, ulong bytes,
                             global uint* first_bad) {
  const ulong i = COPSE_ITEM;
  if (i < count && (offsets[i] > bytes || (i != 0 && offsets[i] < offsets[i - 1]))) {
    atomic_min(first_bad + (i >> 31), (uint)i & 0x7FFFFFFF);
  }
}

kernel void find_uneven(const global ulong* offsets, ulong count, ulong step, global uint* uneven) {
  if (COPSE_ITEM < count && offsets[COPSE_ITEM] != COPSE_ITEM * step && *uneven == 0) {
    atomic_or(uneven, 1);
  }
}

kernel void write_multiples(ulong step, ulong count, global ulong* offsets) {
  if (COPSE_ITEM < count) {
    offsets[COPSE_ITEM] = COPSE_ITEM * step;
  }
}

kernel void widen_offsets(const global uint* narrow, ulong count, global ulong* offsets) {
  if (COPSE_ITEM < count) {
    offsets[COPSE_ITEM] = narrow[COPSE_ITEM];
  }
}

// `by` may wrap around.
kernel void shift_offsets(const global ulong* offsets, ulong count, ulong by, global ulong* shifted,
                          ulong first) {
  if (COPSE_ITEM < count) {
    shifted[first + COPSE_ITEM] = offsets[COPSE_ITEM] + by;
  }
}

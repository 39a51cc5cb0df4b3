// Finds the stretch of each string that is left without the zeros at its end.
#include <copse/portable.h>

kernel void measure_unpadded(const global uchar* characters, const global ulong* offsets,
                             ulong count, global ulong* starts, global ulong* lengths) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  ulong end = offsets[i + 1];
  ROLLED while (end > offsets[i] && characters[end - 1] == 0) { --end; }
  starts[i] = offsets[i];
  lengths[i] = end - offsets[i];
}

// An exclusive scan: each work-item sums a chunk, the sums are scanned, and each finishes its
// chunk.
#include <copse/portable.h>

kernel void sum_chunks(const global ulong* values, ulong count, uint chunk, global ulong* sums) {
  const ulong begin = COPSE_ITEM * chunk;
  if (begin >= count) {
    return;
  }
  ulong sum = 0;
  for (ulong i = begin; i < min(begin + chunk, count); ++i) {
    sum += values[i];
  }
  sums[COPSE_ITEM] = sum;
}

kernel void scan_chunks(global ulong* values, ulong count, uint chunk, const global ulong* starts) {
  const ulong begin = COPSE_ITEM * chunk;
  if (begin >= count) {
    return;
  }
  ulong sum = starts ? starts[COPSE_ITEM] : 0;
  for (ulong i = begin; i < min(begin + chunk, count); ++i) {
    const ulong value = values[i];
    values[i] = sum;
    sum += value;
  }
}

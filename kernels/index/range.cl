// Queries by rank, on the ordered layout that comes before this file.
#include <algorithms/expand.h>
#include <copse/codec.h>

kernel void count_range(const global COPSE_OWN(header) * index, uint codec,
                        const global COPSE_WORD* lows, const global COPSE_WORD* highs, ulong count,
                        global uint* out) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    out[i] =
        COPSE_OWN(count_range)(index, COPSE_ENCODE(lows[i], codec), COPSE_ENCODE(highs[i], codec));
  }
}

// Each range's first rank and length.
kernel void measure_ranges(const global COPSE_OWN(header) * index, uint codec,
                           const global COPSE_WORD* lows, const global COPSE_WORD* highs,
                           ulong count, global uint* firsts, global ulong* lengths) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const uint first = COPSE_OWN(rank)(index, COPSE_ENCODE(lows[i], codec));
    firsts[i] = first;
    lengths[i] = sub_sat(COPSE_OWN(upper_rank)(index, COPSE_ENCODE(highs[i], codec)), first);
  }
}

// One work-item for each match, which finds its range among the offsets.
kernel void list_matches(const global COPSE_OWN(header) * index, const global uint* firsts,
                         const global ulong* offsets, ulong ranges, ulong matches,
                         global uint* rows) {
  const ulong i = COPSE_ITEM;
  if (i >= matches) {
    return;
  }
  const ulong range = range_holding(offsets, ranges, i);
  COPSE_WORD key;
  rows[i] = COPSE_OWN(entry)(index, firsts[range] + (uint)(i - offsets[range]), &key);
}

kernel void list_entries(const global COPSE_OWN(header) * index, global COPSE_WORD* keys,
                         global uint* rows) {
  const ulong i = COPSE_ITEM;
  if (i < index->size) {
    COPSE_WORD key;
    rows[i] = COPSE_OWN(entry)(index, (uint)i, &key);
    keys[i] = key;
  }
}

// Pairs of rows from the codes of their keys. The right rows are grouped by code: those of code c
// are `grouped[starts[c]]` up to `grouped[starts[c + 1]]`.
#include <algorithms/expand.h>
#include <copse/query.h>

// `counts` are the other side's.
kernel void flag_partnered(const global uint* codes, ulong count, const global ulong* counts,
                           uint wanted, global uchar* flags) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    flags[i] = (codes[i] != COPSE_NPOS && counts[codes[i]] != 0) == (wanted != 0);
  }
}

// `least` is 1 to keep the rows without a partner.
kernel void count_pairs(const global uint* codes, ulong count, const global ulong* starts,
                        ulong least, global uint* firsts, global ulong* lengths) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong code = codes[i];
    const ulong partners = code == COPSE_NPOS ? 0 : starts[code + 1] - starts[code];
    firsts[i] = partners == 0 ? COPSE_NPOS : (uint)starts[code];
    lengths[i] = max(partners, least);
  }
}

// A work-item writes SHARE pairs, so that a row with many partners is shared out. Without `right`,
// it writes only their left rows.
kernel void list_pairs(const global ulong* restrict offsets, ulong rows, ulong pairs,
                       const global uint* restrict firsts, const global uint* restrict grouped,
                       global uint* restrict left, global uint* restrict right) {
  const ulong end = min((COPSE_ITEM + 1) * SHARE, pairs);
  ulong i = COPSE_ITEM * SHARE;
  ROLLED for (ulong row = 0; i < end; ++i) {
    row = next_range(offsets, rows, i, row);
    left[i] = (uint)row;
    if (right) {
      right[i] = firsts[row] == COPSE_NPOS ? COPSE_NPOS : grouped[firsts[row] + (i - offsets[row])];
    }
  }
}

// The right rows count on from `left_size`. `origins` are 0 for a lone left row, 1 for a lone right
// one, and 2 for a pair.
kernel void trace_pairs(const global uint* left, const global uint* right, ulong count,
                        uint left_size, global uint* either, global uint* origins) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    either[i] = left[i] == COPSE_NPOS ? left_size + right[i] : left[i];
    origins[i] = left[i] == COPSE_NPOS ? 1 : right[i] == COPSE_NPOS ? 0 : 2;
  }
}

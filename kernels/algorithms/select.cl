// Makes and lists selections, from flags of FLAG_BYTES each.
#include <algorithms/select.h>

#if FLAG_BYTES == 1
typedef uchar flag;
#elif FLAG_BYTES == 2
typedef ushort flag;
#elif FLAG_BYTES == 4
typedef uint flag;
#else
typedef ulong flag;
#endif

// Marks the flags that have any bit of `mask`, 16 for each work-item.
kernel void mark_flags(const global flag* restrict flags, ulong count, ulong mask,
                       global ushort* restrict marks, ulong parts) {
  const ulong part = COPSE_ITEM;
  union {
    uint4 quads[FLAG_BYTES];
    flag each[16];
  } own;
  if (part * 16 + 16 <= count) {
    COPSE_UNROLL for (uint q = 0; q < FLAG_BYTES; ++q) {
      own.quads[q] = ((const global uint4*)flags)[part * FLAG_BYTES + q];
    }
  } else {
    COPSE_UNROLL for (uint k = 0; k < 16; ++k) {
      own.each[k] = part * 16 + k < count ? flags[part * 16 + k] : 0;
    }
  }
  uint bits = 0;
  COPSE_UNROLL for (uint k = 0; k < 16; ++k) {
    bits |= (own.each[k] & (flag)mask) != 0 ? 1U << k : 0;
  }
  if (part < parts) {
    marks[part] = (ushort)bits;
  }
}

kernel void count_marks(const global ulong* restrict marks, ulong words,
                        global ulong* restrict counts) {
  if (COPSE_ITEM < words) {
    counts[COPSE_ITEM] = popcount(marks[COPSE_ITEM]);
  }
}

// A `team` of work-items shares each 8 * `team` rows, and writes side by side.
kernel void list_marked(const global ulong* restrict marks, const global ulong* restrict starts,
                        ulong count, uint team, global uint* restrict rows) {
  const ulong member = COPSE_ITEM & (team - 1);
  const ulong first = (COPSE_ITEM - member) * 8 + member;
  COPSE_UNROLL for (uint k = 0; k < 8; ++k) {
    const ulong row = first + k * team;
    if (row < count && is_marked(marks, row)) {
      rows[marked_before(marks, starts, row)] = (uint)row;
    }
  }
}

kernel void count_up(global uint* rows, ulong count) {
  if (COPSE_ITEM < count) {
    rows[COPSE_ITEM] = (uint)COPSE_ITEM;
  }
}

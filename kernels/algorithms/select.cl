// Makes and lists selections, from flags of FLAG_BYTES each.
#include <algorithms/select.h>

#ifndef FLAG_BYTES
#define FLAG_BYTES 1
#endif

#if FLAG_BYTES == 1
typedef uchar flag;
#elif FLAG_BYTES == 2
typedef ushort flag;
#elif FLAG_BYTES == 4
typedef uint flag;
#else
typedef ulong flag;
#endif

COPSE_FUNCTION uint marks_of_sixteen(const global uint4* quads, flag mask) {
#if FLAG_BYTES == 1
  // Four at a time: the top bit of each byte that is not zero, and a product that lines those up.
  const uint4 kept = quads[0] & mask * 0x01010101U;
  const uint4 tops = (((kept & 0x7F7F7F7FU) + 0x7F7F7F7FU) | kept) & 0x80808080U;
  const uint4 fours = tops * 0x00204081U >> 28;
  return fours.x | fours.y << 4 | fours.z << 8 | fours.w << 12;
#else
  union {
    uint4 quads[FLAG_BYTES];
    flag each[16];
  } own;
  COPSE_UNROLL for (uint q = 0; q < FLAG_BYTES; ++q) { own.quads[q] = quads[q]; }
  uint bits = 0;
  COPSE_UNROLL for (uint k = 0; k < 16; ++k) { bits |= (own.each[k] & mask) != 0 ? 1U << k : 0; }
  return bits;
#endif
}

// Marks the flags that have any bit of `mask`, and counts each word's marks.
kernel void mark_flags(const global flag* restrict flags, ulong count, ulong mask,
                       global ulong* restrict marks, global ulong* restrict counts) {
  const ulong first = COPSE_ITEM * 64;
  if (first >= count) {
    return;
  }
  ulong bits = 0;
  if (first + 64 <= count) {
    const global uint4* quads = (const global uint4*)(flags + first);
    COPSE_UNROLL for (uint part = 0; part < 4; ++part) {
      bits |= (ulong)marks_of_sixteen(quads + part * FLAG_BYTES, (flag)mask) << 16 * part;
    }
  } else {
    ROLLED for (uint k = 0; first + k < count; ++k) {
      bits |= (flags[first + k] & (flag)mask) != 0 ? 1UL << k : 0;
    }
  }
  marks[COPSE_ITEM] = bits;
  counts[COPSE_ITEM] = popcount(bits);
}

#if ITEMS != 1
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
#else
// The same for a CPU: a work-item takes a word, and visits only its marks.
kernel void list_words(const global ulong* restrict marks, const global ulong* restrict starts,
                       ulong words, global uint* restrict rows) {
  if (COPSE_ITEM >= words) {
    return;
  }
  global uint* next = rows + starts[COPSE_ITEM];
  for (ulong left = marks[COPSE_ITEM]; left != 0; left &= left - 1) {
    *next++ = (uint)(COPSE_ITEM * 64 + popcount(~left & (left - 1)));
  }
}
#endif

kernel void count_up(global uint* rows, ulong count) {
  if (COPSE_ITEM < count) {
    rows[COPSE_ITEM] = (uint)COPSE_ITEM;
  }
}

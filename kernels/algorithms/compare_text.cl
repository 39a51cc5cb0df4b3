// Compares strings, row by row.
#include <algorithms/row_shares.h>
#include <column/text.h>

// The start and the length of a row's string. Without `codes`, a single string stands for all rows.
// The code of a null may be anything.
COPSE_FUNCTION ulong2 stretch_of(const global ulong* offsets, const global uint* codes, ulong size,
                                 ulong row) {
  const ulong at = codes ? codes[row] : min(row, size - 1);
  return at < size ? (ulong2)(offsets[at], offsets[at + 1] - offsets[at]) : (ulong2)(0, 0);
}

GROUP_KERNEL compare_text(const global ulong* left, const global ulong* left_offsets,
                          const global uint* left_codes, ulong left_size, const global ulong* right,
                          const global ulong* right_offsets, const global uint* right_codes,
                          ulong right_size, ulong count, uint outcomes, global uchar* flags) {
  const ulong first = COPSE_ITEM * LONG_SHARE;
  EACH_LONG_ROW(row, first, count) {
    const ulong2 a = stretch_of(left_offsets, left_codes, left_size, row);
    const ulong2 b = stretch_of(right_offsets, right_codes, right_size, row);
    const bool is_prefix = outcomes == COPSE_IS_PREFIX;
    const bool lengths_tell = is_prefix ? a.y < b.y : a.y != b.y && outcomes % 2 == outcomes / 4;
    const ulong length = lengths_tell ? 0 : min(a.y, b.y);
    ulong x = 0;
    ulong y = 0;
    ROLLED for (ulong done = 0; done < length && x == y; done += 8) {
      x = bytes_at(left, a.x + done, length - done);
      y = bytes_at(right, b.x + done, length - done);
    }
    // Of two words that differ, the first byte that does decides.
    const ulong deciding = 0xFFUL << ((63 - clz((x ^ y) & -(x ^ y))) & 56);
    const bool less = x == y ? a.y < b.y : (x & deciding) < (y & deciding);
    flags[row] = is_prefix ? x == y && !less : (uchar)holds(outcomes, less, x == y && a.y == b.y);
  }
}

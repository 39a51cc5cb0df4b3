// The steps that only columns with nulls need.
#include <algorithms/select.h>
#include <column/numbers.h>

kernel void flag_nans(const global void* floats, ulong count, uint type, global uchar* flags) {
  if (COPSE_ITEM < count) {
    flags[COPSE_ITEM] = is_nan(load_number(floats, COPSE_ITEM, type), type);
  }
}

// For each row, how many before it are marked; and after the last, all `total` of them.
kernel void rank_rows(const global ulong* marks, const global ulong* starts, ulong count,
                      uint total, global uint* ranks) {
  const ulong i = COPSE_ITEM;
  if (i <= count) {
    ranks[i] = i == count ? total : (uint)marked_before(marks, starts, i);
  }
}

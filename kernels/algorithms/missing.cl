// Finds the numbers that stand for nulls.
#include <column/numbers.h>

// A float is missing if it is NaN, and an integer if it is the least of 64 bits.
kernel void flag_missing(const global void* numbers, ulong count, uint type, global uchar* flags) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong number = load_number(numbers, i, type);
    flags[i] = is_float(type) ? is_nan(number, type) : number == 1UL << 63;
  }
}

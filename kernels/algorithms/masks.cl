// Makes and applies masks, which have a byte for each row.
#include <column/numbers.h>

// A float is missing if it is NaN, and an integer if it is the least of 64 bits.
kernel void flag_missing(const global void* numbers, ulong count, uint type, global uchar* flags) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong number = load_number(numbers, i, type);
    flags[i] = is_float(type) ? is_nan(number, type) : number == 1UL << 63;
  }
}

kernel void flag_equal(const global void* numbers, ulong count, uint type, ulong wanted,
                       global uchar* flags) {
  if (COPSE_ITEM < count) {
    flags[COPSE_ITEM] = load_number(numbers, COPSE_ITEM, type) == wanted;
  }
}

kernel void overwrite(const global void* numbers, ulong count, uint type, const global uchar* flags,
                      ulong kept_bits, ulong set_bits, global void* results) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong number = load_number(numbers, i, type);
    store_number(results, i, type, flags[i] != 0 ? (number & kept_bits) | set_bits : number);
  }
}

// The first k rows of each group, in some order.
//
// To spare the sort most rows, each group is dealt into k hands. The worst of the hands' best rows
// has k rows that are at least as good, so no row that is worse can be among the first k.
#include <algorithms/operations.h>

kernel void deal_rows(const global uint* codes, uint count, uint k, global uint* hands) {
  if (COPSE_ITEM < count) {
    const uint i = (uint)COPSE_ITEM;
    hands[i] = codes[i] == UINT_MAX ? UINT_MAX : codes[i] * k + mul_hi(copse_hash_32(i), k);
  }
}

// Less for a number that comes earlier.
COPSE_FUNCTION ulong place_of(ulong number, uint type, uint descending) {
  const ulong merit = merit_of(number, type, MAXIMUM);
  return descending ? ~merit : merit;
}

kernel void find_bars(const global void* best, uint groups, uint k, uint type, uint descending,
                      global ulong* bars) {
  if (COPSE_ITEM < groups) {
    ulong bar = 0;
    ROLLED for (uint hand = 0; hand < k; ++hand) {
      bar = max(bar, place_of(load_number(best, COPSE_ITEM * k + hand, type), type, descending));
    }
    bars[COPSE_ITEM] = bar;
  }
}

// Without numbers, the order is that of the rows.
kernel void flag_beaten(const global uint* codes, const global void* numbers,
                        const global uchar* nulls, uint count, uint type, uint descending,
                        const global ulong* bars, global uchar* flags) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong place = place_of(numbers ? load_number(numbers, i, type) : i, type, descending);
    flags[i] = (nulls && nulls[i] != 0) || codes[i] == UINT_MAX || place > bars[codes[i]];
  }
}

// The codes are in order.
kernel void flag_late(const global uint* codes, uint count, uint k, global uchar* flags) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    flags[i] = codes[i] == UINT_MAX || (i >= k && codes[i - k] == codes[i]);
  }
}

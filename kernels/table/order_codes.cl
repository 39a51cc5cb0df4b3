// Small steps between ranks and the codes of src/table/order_codes.hpp.
#include <column/text.h>

kernel void add_ranks(const global uint* lower, const global uint* upper, ulong count,
                      global uint* codes) {
  if (COPSE_ITEM < count) {
    codes[COPSE_ITEM] = lower[COPSE_ITEM] + upper[COPSE_ITEM];
  }
}

kernel void double_ranks(const global uint* ranks, ulong count, global uint* codes) {
  if (COPSE_ITEM < count) {
    codes[COPSE_ITEM] = 2 * ranks[COPSE_ITEM] + 1;
  }
}

kernel void halve_codes(const global uint* codes, ulong count, global uint* ranks) {
  if (COPSE_ITEM < count) {
    ranks[COPSE_ITEM] = codes[COPSE_ITEM] / 2;
  }
}

kernel void measure_unpadded(const global ulong* characters, const global ulong* offsets,
                             ulong count, global ulong* lengths) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    ulong end = offsets[i + 1];
    ROLLED while (end > offsets[i] && bytes_at(characters, end - 1, 1) == 0) { --end; }
    lengths[i] = end - offsets[i];
  }
}

// The keys that are a query and then only zeros follow each other from the query's place on. This
// gives the query the code of the first, and flags it if there is a second.
kernel void pass_padding(const global ulong* characters, const global ulong* offsets,
                         const global ulong* unpadded_lengths, uint size, const global ulong* asked,
                         const global ulong* asked_offsets, const global uint* places, ulong count,
                         global uint* codes, global uchar* doubtful) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const ulong length = asked_offsets[i + 1] - asked_offsets[i];
  uint equal = 0;
  ROLLED for (uint key = places[i] / 2; key < size && equal < 2; ++key, ++equal) {
    if (unpadded_lengths[key] > length || offsets[key + 1] - offsets[key] < length ||
        common_length(characters, offsets[key], asked, asked_offsets[i], length) != length) {
      break;
    }
  }
  codes[i] = places[i] | (equal != 0);
  doubtful[i] = equal > 1;
}

// Adapts the tallies of earlier rows to what later ones have raised.
#define WORDS 6
#define EACH_WORD(k) ROLLED for (uint k = 0; k < WORDS; ++k)
#include <algorithms/tallies.h>

// How many bits a scale has lost. A first infinity makes all finite values nothing.
COPSE_FUNCTION uint rise_of(const global uint* before, const global uint* leads, ulong i,
                            uint type) {
  return !leads || before[i] == leads[i] ? 0
         : is_boundless(leads[i], type)  ? 64 * WORDS
                                         : leads[i] - before[i];
}

// Of sums or products, of `width` words. The leads of a factor are null unless it is a float.
kernel void follow_leads(const global uint* before, const global uint* leads, uint type,
                         const global uint* other_before, const global uint* other_leads,
                         uint other_type, uint groups, uint width, global ulong* sums) {
  const ulong i = COPSE_ITEM;
  if (i >= groups) {
    return;
  }
  const uint by =
      rise_of(before, leads, i, type) + rise_of(other_before, other_leads, i, other_type);
  if (by == 0) {
    return;
  }
  long_number sum = load_long(sums, i, width);
  const bool negative = (long)sum.words[WORDS - 1] < 0;
  sum = long_shifted(negative ? long_negated(sum) : sum, by);
  sum = negative ? long_negated(sum) : sum;
  ROLLED for (uint k = 0; k < width; ++k) { sums[i * width + k] = sum.words[k]; }
}

// Where the limb `part` of a best merit has risen, those after it start anew.
kernel void follow_merits(const global uint* before, uint groups, uint width, uint part,
                          global uint* merits) {
  const ulong first = COPSE_ITEM * width;
  if (COPSE_ITEM < groups && before[first + part] != merits[first + part]) {
    ROLLED for (uint limb = part + 1; limb < width; ++limb) { merits[first + limb] = 0; }
  }
}

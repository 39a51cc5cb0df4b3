// What follows from an ordered layout's `rank`, the number of keys less than a key. Part of each
// layout that includes it.

// The number of keys that are not greater.
COPSE_FUNCTION copse_u32 COPSE_OWN(upper_rank)(const COPSE_NEAR COPSE_OWN(header) * index,
                                               COPSE_WORD key) {
  // Subtracting the largest word adds one.
  return COPSE_EQUAL(key, COPSE_LARGEST) ? index->size
                                         : COPSE_OWN(rank)(index, COPSE_MINUS(key, COPSE_LARGEST));
}

COPSE_FUNCTION copse_u32 COPSE_OWN(count_range)(const COPSE_NEAR COPSE_OWN(header) * index,
                                                COPSE_WORD low, COPSE_WORD high) {
  return COPSE_LESS(high, low) ? 0
                               : COPSE_OWN(upper_rank)(index, high) - COPSE_OWN(rank)(index, low);
}

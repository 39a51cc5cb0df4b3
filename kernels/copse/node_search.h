// The search within one node of a tree. Part of each layout that includes it.

// Of eight sorted words, the last of which is not less than `key`: how many are less.
COPSE_FUNCTION copse_u32 COPSE_OWN(less_of_eight)(const COPSE_GLOBAL COPSE_WORD* words,
                                                  COPSE_WORD key) {
  if (sizeof(COPSE_WORD) == 4) {
    // They fill one 32-byte sector, the least that a GPU reads, so two loads at once beat three
    // that wait for each other.
    const copse_quad a = ((const COPSE_GLOBAL copse_quad*)words)[0];
    const copse_quad b = ((const COPSE_GLOBAL copse_quad*)words)[1];
    const copse_u32 k = COPSE_W(copse_bits_from)(key, 0);
    const bool right = a.w < k;
    return (right ? 4U : 0U) + ((right ? b.x : a.x) < k ? 1U : 0U) +
           ((right ? b.y : a.y) < k ? 1U : 0U) + ((right ? b.z : a.z) < k ? 1U : 0U);
  }
  copse_u32 less = COPSE_LESS(words[3], key) ? 4U : 0U;
  less += COPSE_LESS(words[less + 1], key) ? 2U : 0U;
  return less + (COPSE_LESS(words[less], key) ? 1U : 0U);
}

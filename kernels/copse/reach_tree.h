// A tree over words in any order, which finds those that reach a bound. Level 0 has the words, and
// each other level the highest of every full eight below it. Part of each layout that includes it.

COPSE_FUNCTION COPSE_WORD COPSE_OWN(highest_of_eight)(const COPSE_GLOBAL COPSE_WORD* words) {
  COPSE_WORD highest = words[0];
  for (copse_u32 k = 1; k < 8; ++k) {
    highest = COPSE_LESS(highest, words[k]) ? words[k] : highest;
  }
  return highest;
}

// The last position before `end` whose word is `bound` or more, or npos. `level_starts` count
// words from the tree's start.
COPSE_FUNCTION copse_u32 COPSE_OWN(last_at_least)(const COPSE_GLOBAL COPSE_WORD* tree,
                                                  const COPSE_GLOBAL copse_u64* level_starts,
                                                  copse_u32 end, COPSE_WORD bound) {
  copse_u32 level = 0;
  for (;; ++level) {
    if (end == 0) {
      return COPSE_NPOS;
    }
    const COPSE_GLOBAL COPSE_WORD* words = tree + level_starts[level];
    const copse_u32 first = (end - 1) / 8 * 8;
    while (end != first && COPSE_LESS(words[end - 1], bound)) {
      --end;
    }
    if (end != first) {
      break;
    }
    end /= 8;
  }
  for (; level != 0; --level) {
    const COPSE_GLOBAL COPSE_WORD* words = tree + level_starts[level - 1];
    for (end *= 8; COPSE_LESS(words[end - 1], bound);) {
      --end;
    }
  }
  return end - 1;
}

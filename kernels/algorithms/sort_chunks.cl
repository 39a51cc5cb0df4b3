// The move of a pass of sort.cl on a CPU: one work-item takes a long tile, in order.

APART void move_in_turn(const global COPSE_WORD* restrict keys, const global uint* restrict rows,
                        uint codec, uint first, uint end, digit_rule rule,
                        private uint* restrict next, global COPSE_WORD* restrict moved_words,
                        global uint* restrict moved_rows) {
  FOR_THIS_PASS(for (uint i = first; i < end; ++i) {
    const COPSE_WORD word = KEY(i);
    const uint place = next[digit_of(word, rule, codec)]++;
    STORE(moved_words, place, word);
    moved_rows[place] = rows ? rows[i] : i;
  });
}

// There are few tiles, so each sums the counts for itself, and `scan_digits` is not needed.
APART void find_starts(const global uint* restrict counts, uint stride, uint own,
                       private uint* restrict next) {
  uint before = 0;
  for (uint digit = 0; digit < DIGITS; ++digit, counts += stride) {
    uint earlier = 0;
    uint all = 0;
    for (uint other = 0; other < stride; ++other) {
      earlier += other < own ? counts[other] : 0;
      all += counts[other];
    }
    next[digit] = before + earlier;
    before += all;
  }
}

// It has the parameters of a GPU's, but takes the `counts` as they are, and ignores `totals`.
GROUP_KERNEL move_digits(const global COPSE_WORD* restrict keys, const global uint* restrict rows,
                         uint codec, uint count, digit_rule rule, uint tile, uint stride,
                         const global uint* restrict counts, const global uint* restrict totals,
                         global COPSE_WORD* restrict moved_words,
                         global uint* restrict moved_rows) {
  const uint first = get_group_id(0) * tile;
  uint next[DIGITS];
  find_starts(counts, stride, get_group_id(0), next);
  move_in_turn(keys, rows, codec, first, first + min(tile, count - first), rule, next, moved_words,
               moved_rows);
}

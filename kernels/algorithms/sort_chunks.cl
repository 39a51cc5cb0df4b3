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

GROUP_KERNEL move_digits(const global COPSE_WORD* restrict keys, const global uint* restrict rows,
                         uint codec, uint count, digit_rule rule, uint tile, uint stride,
                         const global uint* restrict starts, const global uint* restrict totals,
                         global COPSE_WORD* restrict moved_words,
                         global uint* restrict moved_rows) {
  const uint first = get_group_id(0) * tile;
  uint next[DIGITS];
  for (uint digit = 0, before = 0; digit < DIGITS; before += totals[digit++]) {
    next[digit] = before + starts[digit * stride + get_group_id(0)];
  }
  move_in_turn(keys, rows, codec, first, first + min(tile, count - first), rule, next, moved_words,
               moved_rows);
}

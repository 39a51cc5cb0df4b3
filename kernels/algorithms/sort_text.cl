// Sorts strings in rounds. The open strings lie in groups, whose members agree up to their `depth`.
// A round skips what else a group has in common, and sorts it by the next TAKEN bytes.
#include <algorithms/select.h>
#include <column/text.h>
#include <copse/word.h>

#define TAKEN 11
// How far a round looks for common bytes. A group that agrees on them all looks further next time,
// so that a long common part takes few rounds, and a short one is not paid for with long scans.
#define LEAST_REACH 64U
#define MOST_REACH (1U << 30)

typedef struct {
  ulong depth;
  uint reach;
  // What the members share beyond the depth, as far as is known.
  uint common;
} group;

// In the first round, all strings are open and in one group, and their lists are null.
#define GROUP_OF(i) (group_of ? group_of[i] : 0)
#define PLACE_OF(i) (places ? places[i] : (uint)(i))

kernel void start_groups(global group* groups) {
  const group all = {0, LEAST_REACH, LEAST_REACH};
  if (COPSE_ITEM == 0) {
    groups[0] = all;
  }
}

kernel void find_common(const global ulong* characters, const global ulong* offsets,
                        const global uint* order, const global uint* places,
                        const global uint* group_of, ulong count, global group* groups) {
  const ulong i = COPSE_ITEM;
  if (i == 0 || i >= count || GROUP_OF(i) != GROUP_OF(i - 1)) {
    return;
  }
  global group* own = groups + GROUP_OF(i);
  const uint known = *(volatile global uint*)&own->common;
  if (known == 0) {
    return;
  }
  const global ulong* a = offsets + order[PLACE_OF(i - 1)];
  const global ulong* b = offsets + order[PLACE_OF(i)];
  const ulong length = min(min(a[1] - a[0], b[1] - b[0]) - own->depth, (ulong)known);
  const uint common =
      (uint)common_length(characters, a[0] + own->depth, characters, b[0] + own->depth, length);
  if (common < known) {
    atomic_min(&own->common, common);
  }
}

// A word is the group, the bytes, and how many there are, which is TAKEN + 1 if more follow.
kernel void form_words(const global ulong* characters, const global ulong* offsets,
                       const global uint* order, const global uint* places,
                       const global uint* group_of, ulong count, const global group* groups,
                       ulong flip, global copse_word_128* words, global uint* rows) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const uint row = order[PLACE_OF(i)];
  const group own = groups[GROUP_OF(i)];
  const ulong at = offsets[row] + own.depth + own.common;
  const ulong left = offsets[row + 1UL] - at;
  const ulong high = first_highest(bytes_at(characters, at, min(left, 4UL)));
  const ulong low =
      first_highest(bytes_at(characters, at + 4, min(sub_sat(left, 4UL), TAKEN - 4UL)));
  const copse_word_128 word = {(low | min(left, TAKEN + 1UL)) ^ flip,
                               (ulong)GROUP_OF(i) << 32 | (high ^ flip) >> 32};
  words[i] = word;
  rows[i] = row;
}

// Flags with OPEN the strings that tie and go on, and with FIRST those that start such a group.
kernel void place_sorted(const global copse_word_128* words, const global uint* rows,
                         const global uint* places, ulong count, ulong flip, global uint* order,
                         global uchar* flags) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  order[PLACE_OF(i)] = rows[i];
  const copse_word_128 word = words[i];
  const bool goes_on = (uchar)(word.low ^ flip) > TAKEN;
  flags[i] = !goes_on                                               ? 0
             : i != 0 && copse_equal_128(words[i - 1], word)        ? OPEN
             : i + 1 < count && copse_equal_128(words[i + 1], word) ? OPEN | FIRST
                                                                    : 0;
}

kernel void regroup(const global uint* places, const global uint* group_of, ulong count,
                    const global group* groups, const global ulong* open_marks,
                    const global ulong* open_starts, const global ulong* first_marks,
                    const global ulong* first_starts, global uint* next_places,
                    global uint* next_group_of, global group* next_groups) {
  const ulong i = COPSE_ITEM;
  if (i >= count || !is_marked(open_marks, i)) {
    return;
  }
  const bool first = is_marked(first_marks, i);
  const ulong number = marked_before(first_marks, first_starts, i) - (first ? 0 : 1);
  const ulong next = marked_before(open_marks, open_starts, i);
  next_places[next] = PLACE_OF(i);
  next_group_of[next] = (uint)number;
  if (first) {
    const group old = groups[GROUP_OF(i)];
    const uint reach = old.common == old.reach ? min(old.reach, MOST_REACH / 8) * 8 : LEAST_REACH;
    const group made = {old.depth + old.common + TAKEN, reach, reach};
    next_groups[number] = made;
  }
}

// Numbers 32-bit words of a small range. A word less the `least` is its own slot, and any word
// whose slot is not below `range` has no code.
//
// A slot is empty, or has a code below `size`, or during an insert the least row with its word so
// far. No key's first row is below its code, so those rows are not below `size`.
#include <algorithms/stretches.h>
#include <copse/query.h>

// As in direct_table.cpp.
typedef struct {
  uint least;
  uint range;
  uint size;
  // The number of the first row among all that the table has seen.
  uint base;
} direct_shape;

// Gives whether it found a slot empty.
APART bool enter_some(const global uint* restrict words, const global uint* restrict rows,
                      global uint* slots, direct_shape shape, global uchar* firsts,
                      global uint* restrict codes, stretch own) {
  bool claimed = false;
  EACH_STEP {
    uint at[ABREAST];
    uint held[ABREAST];
    EACH { at[k] = words[ROW] - shape.least; }
    uint own_rows[ABREAST];
    if (rows) {
      EACH { own_rows[k] = rows[ROW]; }
    }
    EACH_SINGLY { held[k] = at[k] < shape.range ? slots[at[k]] : COPSE_NPOS; }
    uint highest = 0;
    EACH { highest = max(highest, held[k]); }
    if (codes) {
      EACH {
        if (IS_ROW) {
          codes[(ulong)shape.base + ROW] = held[k] < shape.size ? held[k] : COPSE_NPOS;
        }
      }
    }
    if (highest < shape.size && !rows) {
      EACH {
        if (IS_ROW) {
          firsts[ROW] = 0;
        }
      }
      continue;
    }
    EACH { own_rows[k] = shape.base + (rows ? own_rows[k] : (uint)ROW); }
    // A look at a slot may be stale, and then the atomic finds that out. Of a run of equal words,
    // only the first tries.
    uint losers[ABREAST];
    EACH {
      const uint row = own_rows[k];
      const bool tries = held[k] > row && at[k] < shape.range && IS_ROW &&
                         (ROW == 0 || words[ROW - 1] - shape.least != at[k]);
      losers[k] = tries ? atomic_min(slots + at[k], row) : 0;
    }
    EACH {
      const uint loser = max(losers[k], own_rows[k]);
      claimed |= loser == COPSE_NPOS;
      if (IS_ROW && loser != COPSE_NPOS) {
        firsts[loser - shape.base] = 0;
      }
    }
  }
  return claimed;
}

// All `firsts` come set, and stay so for the first row of each new word. One more after them is
// cleared if there is any. A row gets its word's code, or `npos` if there is none yet. With `rows`,
// the words are in another order, in which equal ones keep theirs.
GROUP_KERNEL enter_words(const global uint* restrict words, const global uint* restrict rows,
                         global uint* slots, direct_shape shape, global uchar* firsts,
                         global uint* restrict codes, stretches all) {
  if (enter_some(words, rows, slots, shape, firsts, codes, OWN_STRETCH(all))) {
    firsts[all.count] = 0;
  }
}

// Gives the next codes to the words of these rows. Each of the three outputs may be null.
kernel void number_words(const global uint* restrict words, global uint* restrict slots,
                         direct_shape shape, const global uint* restrict rows, ulong count,
                         global uint* restrict firsts, global uint* restrict codes) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const uint row = rows[COPSE_ITEM];
  const uint code = shape.size + (uint)COPSE_ITEM;
  if (slots) {
    slots[words[row] - shape.least] = code;
  }
  if (firsts) {
    firsts[code] = shape.base + row;
  }
  if (codes) {
    codes[shape.base + row] = code;
  }
}

APART void look_up_some(const global uint* restrict words, const global uint* restrict slots,
                        direct_shape shape, uint mends, global uint* restrict codes, stretch own) {
  EACH_STEP {
    bool wanted[ABREAST];
    uint found[ABREAST];
    EACH { wanted[k] = IS_ROW && (!mends || codes[ROW] == COPSE_NPOS); }
    EACH { found[k] = wanted[k] ? words[ROW] - shape.least : COPSE_NPOS; }
    EACH_SINGLY { found[k] = found[k] < shape.range ? slots[found[k]] : COPSE_NPOS; }
    EACH {
      if (wanted[k]) {
        codes[ROW] = found[k];
      }
    }
  }
}

// If it `mends`, it skips the rows that have a code.
GROUP_KERNEL look_up_words(const global uint* restrict words, const global uint* restrict slots,
                           direct_shape shape, uint mends, global uint* restrict codes,
                           stretches all) {
  look_up_some(words, slots, shape, mends, codes + shape.base, OWN_STRETCH(all));
}

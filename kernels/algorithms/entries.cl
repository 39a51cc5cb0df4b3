// Work on words with rows. Null `rows` mean that each row is its position.
#include <algorithms/select.h>
#include <copse/codec.h>
#include <copse/query.h>

kernel void decode(const global COPSE_WORD* words, ulong count, uint codec,
                   global COPSE_WORD* keys) {
  if (COPSE_ITEM < count) {
    keys[COPSE_ITEM] = COPSE_DECODE(words[COPSE_ITEM], codec);
  }
}

// The words of the keys at `rows`. With all ones for `flip`, they have the reverse order.
kernel void fetch_words(const global COPSE_WORD* keys, const global uint* rows, ulong count,
                        uint codec, ulong flip, global COPSE_WORD* words) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    words[i] = COPSE_XOR(COPSE_ENCODE(keys[rows ? rows[i] : i], codec), COPSE_FILLED(flip));
  }
}

// Of sorted keys, flags the first or the last of each run of equal ones, unless its row is npos.
kernel void flag_distinct(const global COPSE_WORD* keys, const global uint* rows, ulong count,
                          uint keep_last, global uchar* flags) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong rival = keep_last ? i + 1 : i - 1;
    flags[i] =
        (rival >= count || !COPSE_EQUAL(keys[rival], keys[i])) && (!rows || rows[i] != COPSE_NPOS);
  }
}

kernel void keep_marked(const global COPSE_WORD* keys, const global uint* rows, ulong count,
                        const global ulong* marks, const global ulong* starts,
                        global COPSE_WORD* kept_keys, global uint* kept_rows) {
  const ulong i = COPSE_ITEM;
  if (i < count && is_marked(marks, i)) {
    const ulong place = marked_before(marks, starts, i);
    kept_keys[place] = keys[i];
    kept_rows[place] = rows ? rows[i] : (uint)i;
  }
}

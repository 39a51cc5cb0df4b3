// Prepares entries for an index, and for the user. Null `rows` mean that each row is its position.
#include <copse/codec.h>
#include <copse/query.h>

kernel void decode(global COPSE_WORD* words, ulong count, uint codec) {
  if (COPSE_ITEM < count) {
    words[COPSE_ITEM] = COPSE_DECODE(words[COPSE_ITEM], codec);
  }
}

// Sets bit 0 of `findings` if a row is npos, and bit 1 if one is not its position.
kernel void survey_rows(const global uint* rows, ulong count, uint per_item,
                        global uint* findings) {
  uint found = 0;
  ulong i = COPSE_GROUP * get_local_size(0) * per_item + get_local_id(0);
  for (uint k = 0; k < per_item && i < count; ++k, i += get_local_size(0)) {
    found |= (rows[i] == COPSE_NPOS ? 1 : 0) | (rows[i] != i ? 2 : 0);
  }
  if (found != 0) {
    atomic_or(findings, found);
  }
}

// Of sorted keys, marks the first or the last of each run of equal ones, unless its row is npos.
// One more mark, zero, lets a scan give the total.
kernel void mark_distinct(const global COPSE_WORD* keys, const global uint* rows, ulong count,
                          uint keep_last, global ulong* marks) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong rival = keep_last ? i + 1 : i - 1;
    marks[i] =
        (rival >= count || !COPSE_EQUAL(keys[rival], keys[i])) && (!rows || rows[i] != COPSE_NPOS);
  } else if (i == count) {
    marks[i] = 0;
  }
}

kernel void keep_marked(const global COPSE_WORD* keys, const global uint* rows, ulong count,
                        const global ulong* places, global COPSE_WORD* kept_keys,
                        global uint* kept_rows) {
  const ulong i = COPSE_ITEM;
  if (i < count && places[i] != places[i + 1]) {
    kept_keys[places[i]] = keys[i];
    kept_rows[places[i]] = rows ? rows[i] : (uint)i;
  }
}

// Builds copse/hash_table.h, which comes before this file, from entries that are partitioned by
// the piece of the table that they belong in. A piece has 2^shift buckets.
//
// The file after this one has `fill_pieces`, in which a work-group writes one piece. Of equal keys,
// it keeps the first. Up to MARGIN keys that run past the end of their piece are added afterwards.
#include <copse/codec.h>
#include <index/hash_table/hash_slots.h>
#include <launch/work_group.h>

#define KEY(i) COPSE_ENCODE(keys[i], codec)
#define ROW(i) (rows ? rows[i] : (i))
#define SLOTS COPSE_OWN(slots)

// As in piecewise_build.cpp.
typedef struct {
  uint placed;
  uint spilled;
  uint failed;
} outcome;

// starts[p] is the position of the first entry of piece p, or of a later one.
kernel void find_pieces(const global COPSE_WORD* keys, uint codec, uint count, uint buckets,
                        uint shift, uint pieces, global uint* starts) {
  if (COPSE_ITEM > pieces) {
    return;
  }
  uint begin = 0;
  for (uint end = count; begin < end;) {
    const uint middle = begin + (end - begin) / 2;
    if (COPSE_OWN(home)(KEY(middle), buckets) >> shift < COPSE_ITEM) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  starts[COPSE_ITEM] = begin;
}

COPSE_FUNCTION void finish_piece(global COPSE_OWN(header) * table, uint buckets, uint placed,
                                 global outcome* result) {
  atomic_add(&result->placed, placed);
  if (get_group_id(0) == 0) {
    const COPSE_OWN(header) head = {0, buckets, {0}};
    *table = head;
  }
}

kernel void add_spilled(const global COPSE_WORD* keys, const global uint* rows, uint codec,
                        const global uint* spilled, const global outcome* result,
                        global COPSE_OWN(header) * table) {
  if (COPSE_ITEM == 0) {
    table->size = result->placed;
  }
  for (ulong i = COPSE_ITEM; i < result->spilled && !result->failed; i += get_global_size(0)) {
    add_absent(table, KEY(spilled[i]), ROW(spilled[i]));
  }
}

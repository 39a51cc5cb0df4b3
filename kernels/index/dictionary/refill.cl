// Fills the empty table of a dictionary that has grown or shrunk.
#include <index/dictionary/keys.h>

kernel void enter_codes(global uint* slots, table_shape shape, KEYS(kept)) {
  if (COPSE_ITEM >= shape.size) {
    return;
  }
  const ulong hash = hash_of(KEY(kept, COPSE_ITEM));
  const uint entry = copse_slot_tag(hash, shape) | (uint)COPSE_ITEM;
  for (uint slot = copse_home_slot(hash, shape);
       atomic_cmpxchg(slots + slot, EMPTY, entry) != EMPTY;) {
    slot = copse_next_slot(slot, shape);
  }
}

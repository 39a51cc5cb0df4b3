// The device's part in building and editing copse/btree.h, which comes before this file.

// A level's `count` nodes share the `items` below them evenly.
COPSE_FUNCTION uint first_item(ulong number, uint count, uint items) {
  return (uint)(number * items / count);
}

// Builds one level from sorted distinct keys, with one work-item for each slot.
// Nodes are numbered from `first`; those of the level below from `first_below`, in steps of
// `step_below`. `ends_below` has the entries up to each one's end, and is null for the entries.
kernel void fill_nodes(const global COPSE_WORD* keys, const global uint* rows, uint items,
                       const global uint* ends_below, uint first_below, uint step_below, uint count,
                       uint first, global uint* ends, global COPSE_OWN(node) * nodes) {
  const ulong number = COPSE_ITEM / COPSE_BTREE_SLOTS;
  const uint slot = COPSE_ITEM % COPSE_BTREE_SLOTS;
  if (number >= count) {
    return;
  }
  const uint begin = first_item(number, count, items);
  const uint filled = first_item(number + 1, count, items) - begin;
  const bool used = slot < filled;
  const uint item = begin + min(slot, filled - 1);
  const uint end = ends_below ? ends_below[item] : item + 1;
  if (slot == 0) {
    ends[number] = ends_below ? ends_below[begin + filled - 1] : begin + filled;
  }

  global COPSE_OWN(node)* at = nodes + first + number * (ends_below ? 2 : 1);
  at->keys[slot] = used ? keys[end - 1] : COPSE_LARGEST;
  if (!ends_below) {
    at->values[slot] = !used ? COPSE_NPOS : rows ? rows[item] : item;
    return;
  }
  at->values[slot] = used ? first_below + item * step_below : COPSE_NPOS;
  at[1].keys[slot] = COPSE_LARGEST;
  at[1].values[slot] = used ? end - (begin == 0 ? 0 : ends_below[begin - 1]) : COPSE_NPOS;
}

// The nodes that an edit of each key passes: first all the leaves, then each level above.
kernel void trace_paths(const global COPSE_OWN(header) * index, const global COPSE_WORD* keys,
                        ulong count, global uint* paths) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const COPSE_WORD key = COPSE_LESS(keys[i], index->largest) ? keys[i] : index->largest;
  uint number = index->root;
  for (uint level = index->inner_levels; level != 0; --level) {
    paths[level * count + i] = number;
    const global COPSE_OWN(node)* at = COPSE_OWN(node_at)(index, number);
    number = at->values[COPSE_OWN(slot_for)(at, key)];
  }
  paths[i] = number;
}

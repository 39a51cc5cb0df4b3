// An exclusive scan: each work-group sums a tile, the sums are scanned, and each finishes its tile.
// A work-item takes PER_ITEM values.
#include <algorithms/work_group.h>

#define TILE (ITEMS * PER_ITEM)
// A gap after each work-item's values keeps them in different banks of local memory.
#define PADDED(i) ((i) + (i) / PER_ITEM)

GROUP_KERNEL sum_tiles(const global ulong* restrict values, ulong count,
                       global ulong* restrict sums) {
  local sum_space space;
  const ulong first = (ulong)get_group_id(0) * TILE + get_local_id(0);
  ulong sum = 0;
  for (uint k = 0; k < PER_ITEM; ++k) {
    sum += first + k * ITEMS < count ? values[first + k * ITEMS] : 0;
  }
  sum += sum_before(&space, sum);
  if (get_local_id(0) == ITEMS - 1) {
    sums[get_group_id(0)] = sum;
  }
}

// Without `starts`, there is one tile.
GROUP_KERNEL scan_tiles(global ulong* values, ulong count, const global ulong* starts) {
  local sum_space space;
  local ulong tile[PADDED(TILE)];
  const uint item = get_local_id(0);
  const ulong first = (ulong)get_group_id(0) * TILE;
  const uint filled = (uint)min((ulong)TILE, count - first);
  for (uint k = 0; k < PER_ITEM; ++k) {
    const uint i = k * ITEMS + item;
    tile[PADDED(i)] = i < filled ? values[first + i] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  local ulong* own = tile + PADDED(item * PER_ITEM);
  ulong sum = 0;
  for (uint k = 0; k < PER_ITEM; ++k) {
    sum += own[k];
  }
  sum = sum_before(&space, sum) + (starts ? starts[get_group_id(0)] : 0);
  for (uint k = 0; k < PER_ITEM; ++k) {
    const ulong value = own[k];
    own[k] = sum;
    sum += value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = item; i < filled; i += ITEMS) {
    values[first + i] = tile[PADDED(i)];
  }
}

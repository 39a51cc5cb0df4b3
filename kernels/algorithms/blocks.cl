// Orders rows by blocks of 2^shift groups, so that a window of tally.cl holds the groups of many
// rows in a run. Within a block they come in any order, which no tally depends on.
//
// A work-group orders a tile in local memory, so that it writes runs. It notes where each row comes
// from and goes to, and then any number of columns can follow.
#include <launch/work_group.h>

#if ITEMS == 1
#define NEXT_OF(counter) (*(counter))++
#else
#define NEXT_OF atomic_inc
#endif

// The rows of no group are in the last.
COPSE_FUNCTION uint block_of(uint code, uint shift, uint blocks) {
  return min(code >> shift, blocks - 1);
}

// After the sizes of the blocks comes the number of rows that are in the block of the row before.
GROUP_KERNEL count_blocks(const global uint* codes, ulong first, uint count, uint chunk, uint shift,
                          uint blocks, local uint* seen, global uint* sizes) {
  const uint item = get_local_id(0);
  ROLLED for (uint block = item; block <= blocks; block += ITEMS) { seen[block] = 0; }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint start = get_group_id(0) * chunk;
  const uint end = min(start + chunk, count);
  uint alike = 0;
  for (uint i = start + item; i < end; i += ITEMS) {
    const uint block = block_of(codes[first + i], shift, blocks);
    alike += block == block_of(codes[first + sub_sat(i, 1U)], shift, blocks);
    NEXT_OF(seen + block);
  }
  atomic_add(seen + blocks, alike);
  barrier(CLK_LOCAL_MEM_FENCE);
  ROLLED for (uint block = item; block <= blocks; block += ITEMS) {
    atomic_add(sizes + block, seen[block]);
  }
}

// `cursors` has where each block goes on. For each place of a tile in order, `sources` gets the row
// within the tile, and `targets` the new row.
GROUP_KERNEL deal_blocks(const global uint* restrict codes, ulong first, uint count, uint tile,
                         uint shift, uint blocks, local uint* own_codes, local ushort* order,
                         local uint* places, local uint* moves, global uint* restrict cursors,
                         global ushort* restrict sources, global uint* restrict targets,
                         global uint* restrict dealt) {
  local sum_space space;
  const uint item = get_local_id(0);
  const uint start = get_group_id(0) * tile;
  const uint filled = min(tile, count - start);
  ROLLED for (uint block = item; block < blocks; block += ITEMS) { places[block] = 0; }
  for (uint i = item; i < filled; i += ITEMS) {
    own_codes[i] = codes[first + start + i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = item; i < filled; i += ITEMS) {
    NEXT_OF(places + block_of(own_codes[i], shift, blocks));
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint total = 0;
  ROLLED for (uint block = item; block < blocks; block += ITEMS) { total += places[block]; }
  uint place = (uint)sum_before(&space, total);
  ROLLED for (uint block = item; block < blocks; block += ITEMS) {
    const uint size = places[block];
    moves[block] = atomic_add(cursors + block, size) - place;
    places[block] = place;
    place += size;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = item; i < filled; i += ITEMS) {
    order[NEXT_OF(places + block_of(own_codes[i], shift, blocks))] = (ushort)i;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = item; i < filled; i += ITEMS) {
    const uint code = own_codes[order[i]];
    const uint target = moves[block_of(code, shift, blocks)] + i;
    sources[start + i] = order[i];
    targets[start + i] = target;
    dealt[target] = code;
  }
}

#define FOLLOW(type, element)                                   \
  for (uint i = start + get_local_id(0); i < end; i += ITEMS) { \
    const ulong source = first + start + sources[i];            \
    ((global type*)dealt)[targets[i]] = element;                \
  }
#define FOLLOW_WITH(type) FOLLOW(type, ((const global type*)elements)[source])

// Without elements, it deals the numbers of the rows from `first` on.
GROUP_KERNEL follow_blocks(const global void* restrict elements, ulong first, uint bytes,
                           uint count, uint tile, const global ushort* restrict sources,
                           const global uint* restrict targets, global void* restrict dealt) {
  const uint start = get_group_id(0) * tile;
  const uint end = min(start + tile, count);
  if (!elements) {
    ROLLED FOLLOW(uint, (uint)source)
  } else if (bytes == 4) {
    FOLLOW_WITH(uint)
  } else if (bytes == 8) {
    FOLLOW_WITH(ulong)
  } else if (bytes == 16) {
    ROLLED FOLLOW(ulong2, vload2(source, (const global ulong*)elements))
  } else if (bytes == 2) {
    ROLLED FOLLOW_WITH(ushort)
  } else {
    ROLLED FOLLOW_WITH(uchar)
  }
}

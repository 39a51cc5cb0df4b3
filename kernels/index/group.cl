// A large batch, searched one part of the index at a time so that the part stays in the cache.
// Comes after a layout, with TILE queries to a tile, ITEMS to a work-group and 2^GROUP_BITS groups.
//
// Each tile of the batch is sorted by group in local memory. The search then takes the tiles' runs
// of group 0, then those of group 1, and so on. Last, each tile's answers are put back in order.
// No query leaves its tile, so there is no count or scan over the whole batch.
// The kernels take `count` queries of the batch, after the `skipped` ones of earlier passes.

#include <index/batch.h>

#define GROUPS (1U << GROUP_BITS)
#define PER_ITEM (TILE / ITEMS)

#include <algorithms/tile_order.h>

// An ordered index is cut into parts of equal size by splitters, in Eytzinger order.
COPSE_FUNCTION uint group_of(const local COPSE_WORD* splitters, COPSE_WORD key) {
#if ORDERED
  uint at = 1;
  COPSE_UNROLL for (uint step = 0; step < GROUP_BITS; ++step) {
    at = 2 * at + (COPSE_LESS(splitters[at], key) ? 1 : 0);
  }
  return at - GROUPS;
#else
  return COPSE_OWN(home)(key, GROUPS);
#endif
}

// Chooses the splitters. Sets `direct` if neighbouring queries mostly share a group already, as
// sorted ones do.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void plan_groups(
    const global COPSE_OWN(header) * index, uint codec, const global COPSE_WORD* keys,
    ulong skipped, uint count, global COPSE_WORD* chosen, global uint* direct) {
  local COPSE_WORD splitters[GROUPS];
  local uint alike;
  const uint item = get_local_id(0);
  if (item == 0) {
    alike = 0;
  }
  for (uint at = item; at < GROUPS; at += ITEMS) {
    COPSE_WORD key = COPSE_LARGEST;
#if ORDERED
    const uint level = 31 - clz(at | 1);
    COPSE_OWN(entry)(index, mul_hi((2 * at + 1) << (31 - level), index->size), &key);
#endif
    chosen[at] = splitters[at] = key;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  keys += skipped;
  const uint i = mul_hi(copse_hash_32(item), count);
  if (group_of(splitters, COPSE_ENCODE(keys[i], CODEC)) ==
      group_of(splitters, COPSE_ENCODE(keys[min(i + 1, count - 1)], CODEC))) {
    atomic_inc(&alike);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    *direct = alike > ITEMS / 4 * 3;
  }
}

// Writes each tile's words by group, where each query went, and each run as begin | end << 16.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void group_tiles(
    const global COPSE_WORD* restrict chosen, uint codec, const global COPSE_WORD* restrict keys,
    ulong skipped, uint count, const global uint* restrict direct,
    global COPSE_WORD* restrict grouped, global ushort* restrict places,
    global uint* restrict runs) {
  local uint staged[TILE];
  local COPSE_WORD splitters[GROUPS];
  local uint lengths[GROUPS];
  local uint starts[GROUPS];
  local uint sums[GROUPS / 16];
  const uint item = get_local_id(0);
  const uint tile = get_group_id(0);
  const uint first = tile * TILE;
  const uint filled = min((uint)TILE, count - first);
  if (*direct) {
    return;
  }

  split_word words[PER_ITEM];
  uint spots[PER_ITEM];
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    words[k].whole = keys[skipped + first + min(k * ITEMS + item, filled - 1)];
  }
  for (uint group = item; group < GROUPS; group += ITEMS) {
    lengths[group] = 0;
    splitters[group] = chosen[group];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    words[k].whole = COPSE_ENCODE(words[k].whole, CODEC);
    spots[k] = group_of(splitters, words[k].whole);
  }
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    if (k * ITEMS + item < filled) {
      spots[k] |= atomic_inc(lengths + spots[k]) << GROUP_BITS;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint group = item; group < GROUPS; group += ITEMS) {
    uint before = 0;
    COPSE_UNROLL for (uint other = 0; other < 15; ++other) {
      before += other < group % 16 ? lengths[group / 16 * 16 + other] : 0;
    }
    starts[group] = before;
    if (group % 16 == 15) {
      sums[group / 16] = before + lengths[group];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint group = item; group < GROUPS; group += ITEMS) {
    uint start = starts[group];
    COPSE_UNROLL for (uint other = 0; other < GROUPS / 16; ++other) {
      start += other < group / 16 ? sums[other] : 0;
    }
    starts[group] = start;
    runs[group * (uint)get_num_groups(0) + tile] = start | (start + lengths[group]) << 16;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    const uint i = k * ITEMS + item;
    spots[k] = i < filled ? starts[spots[k] % GROUPS] + (spots[k] >> GROUP_BITS) : i;
    if (i < filled) {
      places[first + i] = (ushort)spots[k];
    }
  }
  reorder_words(staged, spots, words);
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    if (k * ITEMS + item < filled) {
      grouped[first + k * ITEMS + item] = words[k].whole;
    }
  }
}

// Dimension 1 is the group; along dimension 0, a TEAM of work-items takes each tile.
// `answers` may be `grouped` itself. If `direct`, the teams share out the batch as it came.
kernel void search_runs(const global COPSE_OWN(header) * restrict index, uint codec, uint query,
                        const global COPSE_WORD* restrict keys, ulong skipped, uint count,
                        const global uint* restrict direct, const global COPSE_WORD* grouped,
                        const global uint* restrict runs, global uint* answers,
                        global void* restrict out) {
  const uint tiles = (count + TILE - 1) / TILE;
  const uint tile = (uint)get_global_id(0) / TEAM;
  const uint member = (uint)get_global_id(0) % TEAM;
  const uint run = (uint)get_global_id(1) * tiles + tile;
  if (tile >= tiles) {
    return;
  }
  const bool as_given = *direct;
  const uint bounds = as_given ? 0 : runs[run];
  const uint share = TILE / GROUPS;
  const uint end = as_given ? min(count, run * share + share) : tile * TILE + (bounds >> 16);
  uint i = member + (as_given ? run * share : tile * TILE + (bounds & 0xFFFF));
  const global COPSE_WORD* source = as_given ? keys + skipped : grouped;

  if (i >= end) {
    return;
  }
  for (COPSE_WORD next = source[i]; i < end; i += TEAM) {
    const COPSE_WORD key = as_given ? COPSE_ENCODE(next, CODEC) : next;
    if (i + TEAM < end) {
      next = source[i + TEAM];  // Arrives while this key is searched.
    }
    const uint answer = COPSE_OWN(answer)(index, QUERY, key);
    if (as_given) {
      store_answer(out, skipped + i, QUERY, answer);
    } else {
      answers[i] = answer;
    }
  }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void restore_order(
    uint query, ulong skipped, uint count, const global uint* restrict direct,
    const global uint* restrict answers, const global ushort* restrict places,
    global void* restrict out) {
  local uint sorted[TILE];
  const uint item = get_local_id(0);
  const uint first = get_group_id(0) * TILE;
  const uint filled = min((uint)TILE, count - first);
  if (*direct) {
    return;
  }
  uint spots[PER_ITEM];
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    const uint i = first + min(k * ITEMS + item, filled - 1);
    sorted[k * ITEMS + item] = answers[i];
    spots[k] = places[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    if (k * ITEMS + item < filled) {
      store_answer(out, skipped + first + k * ITEMS + item, QUERY, sorted[spots[k]]);
    }
  }
}

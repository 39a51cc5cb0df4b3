// Scans and reductions. A work-group takes a tile, of PER_ITEM numbers for each work-item, and
// all sums go by pairs. A scan reduces each tile, scans those sums, and then finishes each tile.
#include <algorithms/operations.h>
#include <launch/shares.h>

#define GROUP_SUM sum_of
#include <launch/work_group.h>

// The library's own scans are all of 64-bit integers, which is all that a program without ANY_SCAN
// takes.
#ifdef ANY_SCAN
#define SCANNED(argument, own) (argument)
#else
#define SCANNED(argument, own) (own)
#endif

#define PER_ITEM COPSE_SCAN_SHARE(ITEMS)
#define TILE (ITEMS * PER_ITEM)
// A gap after each work-item's numbers keeps them in different banks of local memory.
#define PADDED(i) ((i) + (i) / PER_ITEM)

// The sum of a tile of COPSE_I64 that may have wrapped, or that has such a sum among its numbers.
#define IN_DOUBT ((ulong)LONG_MIN)

COPSE_FUNCTION bool may_doubt(uint type, uint operation) {
  return operation == SUM && type == COPSE_I64;
}

COPSE_FUNCTION ulong combined(ulong a, ulong b, uint type, uint operation) {
  return operation == SUM ? sum_of(a, b, type) : max(a, b);
}

// The same for the results of work-items, either of which may be in doubt.
COPSE_FUNCTION ulong merged(ulong a, ulong b, uint type, uint operation) {
  const bool doubted = may_doubt(type, operation) && (a == IN_DOUBT || b == IN_DOUBT);
  return doubted ? IN_DOUBT : combined(a, b, type, operation);
}

// Has the highest bit that any of a work-item's integers needs, besides its sign.
COPSE_FUNCTION __attribute__((always_inline)) ulong magnitudes_of(const private ulong* own,
                                                                  uint type) {
  const ulong signs = is_signed(type) ? ULONG_MAX : 0;
  ulong all = 0;
  SHARE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    all |= own[k] ^ ((ulong)((long)own[k] >> 63) & signs);
  }
  return all;
}

// Every ITEMS-th number of a tile, and zeros past its end.
COPSE_FUNCTION __attribute__((always_inline)) void load_share(const global void* numbers,
                                                              ulong first, uint filled, uint type,
                                                              private ulong* own) {
  SHARE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    const uint i = k * ITEMS + get_local_id(0);
    own[k] = i < filled ? load_number(numbers, first + i, type) : 0;
  }
}

// Writes the result of each tile. A tile without numbers has the identity.
GROUP_KERNEL reduce_tiles(const global void* restrict numbers, ulong count, uint type,
                          uint operation, global void* restrict results) {
  local ulong shared[ITEMS];
  type = SCANNED(type, COPSE_U64);
  operation = SCANNED(operation, SUM);
  const uint item = get_local_id(0);
  const ulong first = COPSE_GROUP * TILE;
  const uint filled = (uint)min((ulong)TILE, sub_sat(count, first));
  ulong own[PER_ITEM];
  load_share(numbers, first, filled, TYPE, own);
  if (OPERATION != SUM) {
    SHARE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
      own[k] = merit_of(own[k], TYPE, OPERATION) & (k * ITEMS + item < filled ? ULONG_MAX : 0);
    }
  }
  const ulong magnitudes = may_doubt(TYPE, OPERATION) ? magnitudes_of(own, COPSE_I64) : 0;
  SHARE_UNROLL for (uint step = PER_ITEM / 2; step != 0; step /= 2) {
    SHARE_UNROLL for (uint k = 0; k < step; ++k) {
      own[k] = combined(own[k], own[k + step], TYPE, OPERATION);
    }
  }
  // A sum needs at most as many more bits than its numbers as their count has.
  shared[item] = clz(magnitudes) > 32 - clz(filled) ? own[0] : IN_DOUBT;
  // Four at a time, for fewer barriers.
  for (uint left = ITEMS; left > 1;) {
    const uint ways = min(left, 4U);
    left /= ways;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < left) {
      const local ulong* at = shared + item;
      const ulong two = merged(at[0], at[left], TYPE, OPERATION);
      shared[item] = ways == 2 ? two
                               : merged(two, merged(at[2 * left], at[3 * left], TYPE, OPERATION),
                                        TYPE, OPERATION);
    }
  }
  if (item == 0 && (filled != 0 || first == 0)) {
    store_number(results, COPSE_GROUP, result_type(TYPE, OPERATION),
                 OPERATION == SUM ? shared[0] : number_with(shared[0], TYPE, OPERATION));
  }
}

// Writes `length` sums of the `count` numbers before them, which may be in the same place.
// Without `starts`, there is one tile. It raises `overflow`, if there is one, where a sum of
// integers `overflows`.
GROUP_KERNEL scan_tiles(const global void* numbers, ulong count, uint type,
                        const global void* starts, global void* sums, ulong length, long least,
                        global uint* overflow) {
  local sum_space space;
  local ulong tile[PADDED(TILE)];
  type = SCANNED(type, COPSE_U64);
  const uint item = get_local_id(0);
  const uint sum_type = result_type(TYPE, SUM);
  const ulong first = COPSE_GROUP * TILE;
  const uint filled = (uint)min((ulong)TILE, sub_sat(count, first));
  ulong own[PER_ITEM];
  load_share(numbers, first, filled, TYPE, own);
  const ulong start = starts && first < length ? load_number(starts, COPSE_GROUP, sum_type) : 0;
#if ITEMS != 1
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) { tile[PADDED(k * ITEMS + item)] = own[k]; }
  barrier(CLK_LOCAL_MEM_FENCE);
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) { own[k] = tile[PADDED(item * PER_ITEM + k)]; }
#endif

  // Brent and Kung's scan: up to the sum of the share, and down to that of each of its starts.
  SHARE_UNROLL for (uint step = 1; step < PER_ITEM; step *= 2) {
    SHARE_UNROLL for (uint k = 2 * step - 1; k < PER_ITEM; k += 2 * step) {
      own[k] = sum_of(own[k - step], own[k], TYPE);
    }
  }
  SHARE_UNROLL for (uint step = PER_ITEM / 4; step != 0; step /= 2) {
    SHARE_UNROLL for (uint k = 3 * step - 1; k < PER_ITEM; k += 2 * step) {
      own[k] = sum_of(own[k - step], own[k], TYPE);
    }
  }
  const ulong before = sum_of(start, typed_sum_before(&space, own[PER_ITEM - 1], TYPE), TYPE);
  SHARE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    tile[PADDED(item * PER_ITEM + k)] = k == 0 ? before : sum_of(before, own[k - 1], TYPE);
  }
  // No sum overflows while both of its terms are far from the limits.
  const ulong size = is_signed(TYPE) ? abs((long)before) : before;
  if (SCANNED(overflow != 0, false) && !is_float(TYPE) &&
      (size | magnitudes_of(own, TYPE)) >> 61 != 0) {
    uint wrong = overflows(before, before + own[0], TYPE, least);
    SHARE_UNROLL for (uint k = 1; k < PER_ITEM; ++k) {
      wrong |= overflows(before + own[k - 1], before + own[k], TYPE, least);
    }
    if (wrong) {
      atomic_max(overflow, 1);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint due = (uint)min((ulong)TILE, sub_sat(length, first));
  SHARE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    if (k * ITEMS + item < due) {
      store_number(sums, first + k * ITEMS + item, sum_type, tile[PADDED(k * ITEMS + item)]);
    }
  }
}

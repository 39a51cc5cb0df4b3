// Lists the left rows that have a partner, and their partners, in a join where none has two.
#include <algorithms/stretches.h>
#include <copse/query.h>

#define TILE (4 * ITEMS)
// Positions have 64 bits here, since a side may have nearly 2^32 rows.
#define START(all) ((ulong)get_group_id(0) * (all).per_group)
#define END(all) min(START(all) + (all).per_group, (ulong)(all).count)

// Those of four rows, and `npos` from the `end` on.
COPSE_FUNCTION uint4 partners_at(const global uint* restrict partners, ulong first, ulong end) {
  if (first + 4 <= end) {
    return ((const global uint4*)partners)[first / 4];
  }
  return (uint4)(first < end ? partners[first] : COPSE_NPOS,
                 first + 1 < end ? partners[first + 1] : COPSE_NPOS,
                 first + 2 < end ? partners[first + 2] : COPSE_NPOS, COPSE_NPOS);
}

COPSE_FUNCTION uint count_of(uint4 four) {
  const int4 found = four != COPSE_NPOS;
  return -(found.x + found.y + found.z + found.w);
}

GROUP_KERNEL count_partners(const global uint* restrict partners, stretches all,
                            global uint* restrict counts) {
  local sum_space space;
  uint count = 0;
  ROLLED for (ulong i = START(all) + 4 * get_local_id(0); i < END(all); i += TILE) {
    count += count_of(partners_at(partners, i, END(all)));
  }
  count += (uint)sum_before(&space, count);
  if (get_local_id(0) == ITEMS - 1) {
    counts[get_group_id(0)] = count;
  }
}

COPSE_FUNCTION void store_row(global void* restrict rows, uint place, uint row, bool is_wide) {
  if (is_wide) {
    ((global ulong*)rows)[place] = row;
  } else {
    ((global uint*)rows)[place] = row;
  }
}

// If there are `right_rows`, a partner is a place among those.
GROUP_KERNEL list_partners(const global uint* restrict partners, stretches all,
                           const global uint* restrict counts,
                           const global uint* restrict right_rows, uint is_wide,
                           global void* restrict left, global void* restrict right) {
  const uint item = get_local_id(0);
  uint done = 0;
  ROLLED for (uint group = item; group < get_group_id(0); group += ITEMS) { done += counts[group]; }
#if ITEMS == 1
  // Every row is written, and then kept or overwritten, which spares a CPU its branches.
  const uint last = done + counts[get_group_id(0)];
  ROLLED for (ulong i = START(all); done != last; ++i) {
    const uint partner = partners[i];
    store_row(left, done, (uint)i, is_wide);
    store_row(right, done, right_rows && partner != COPSE_NPOS ? right_rows[partner] : partner,
              is_wide);
    done += partner != COPSE_NPOS;
  }
#else
  local sum_space space;
  local uint2 staged[TILE];
  local uint total;
  done += (uint)sum_before(&space, done);
  if (item == ITEMS - 1) {
    total = done;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  done = total;
  uint4 next = partners_at(partners, START(all) + 4 * item, END(all));
  ROLLED for (ulong tile = START(all); tile < END(all); tile += TILE) {
    const uint own[4] = {next.x, next.y, next.z, next.w};
    const uint count = count_of(next);
    next = partners_at(partners, tile + TILE + 4 * item, END(all));
    barrier(CLK_LOCAL_MEM_FENCE);
    uint place = (uint)sum_before(&space, count);
    COPSE_UNROLL for (uint k = 0; k < 4; ++k) {
      if (own[k] != COPSE_NPOS) {
        staged[place++] = (uint2)((uint)tile + 4 * item + k, own[k]);
      }
    }
    if (item == ITEMS - 1) {
      total = place;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    COPSE_UNROLL for (uint k = 0; k < 4; ++k) {
      const uint i = k * ITEMS + item;
      if (i < total) {
        store_row(left, done + i, staged[i].x, is_wide);
        store_row(right, done + i, right_rows ? right_rows[staged[i].y] : staged[i].y, is_wide);
      }
    }
    done += total;
  }
#endif
}

// The move of a pass of sort.cl on a GPU: a work-group orders a tile through local memory,
// so that it writes each digit as one run. The ends of the runs cost more
// than their middles, so the tile is as large as local memory allows.
//
// Each team of work-items takes a stretch of the tile, and has its own counter for each digit, from
// which its keys draw their ranks. A GPU that runs a team in lock step serves them in the order of
// the keys, and then the sort is stable as it is. OpenCL promises no such thing, so the order is
// checked; if it is wrong, one work-item of each team ranks the stretch again by itself.
#include <algorithms/tile_order.h>

#define TILE (ITEMS * PER_ITEM)
#define TEAM (ITEMS < 32 ? ITEMS : 32)
#define TEAMS (ITEMS / TEAM)
#define DIGITS_PER_ITEM (DIGITS / ITEMS)

#define EACH_KEY COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k)
// The positions in the tile of a work-item's key k, as it comes and as it leaves.
#define SOURCE(k) (own + (k)*TEAM)
#define PLACE(k) ((k)*ITEMS + item)

GROUP_KERNEL move_digits(const global COPSE_WORD* restrict keys, const global uint* restrict rows,
                         uint codec, uint count, digit_rule rule, uint tile, uint stride,
                         const global uint* restrict starts, const global uint* restrict totals,
                         global COPSE_WORD* restrict moved_words,
                         global uint* restrict moved_rows) {
  // At first it holds the counters.
  local uint staged[TILE > TEAMS * DIGITS ? TILE : TEAMS * DIGITS];
  local ushort places[TEAMS * DIGITS];
  local uint targets[DIGITS];
  local sum_space space;
  local uint disordered;

  const uint item = get_local_id(0);
  const uint counters = item / TEAM * DIGITS;
  const uint own = item / TEAM * TEAM * PER_ITEM + item % TEAM;
  const uint first = get_group_id(0) * tile;
  const uint filled = min((uint)TILE, count - first);

  split_word words[PER_ITEM];
  EACH_KEY { words[k].whole = LOAD(keys, first + min(SOURCE(k), filled - 1)); }
  // The high half sums over the whole input, and the low half over this tile.
  ulong sums = 0;
  uint earlier[DIGITS_PER_ITEM];
  COPSE_UNROLL for (uint d = 0; d < DIGITS_PER_ITEM; ++d) {
    const uint digit = item * DIGITS_PER_ITEM + d;
    earlier[d] = starts[digit * stride + get_group_id(0)];
    sums += (ulong)totals[digit] << 32;
    COPSE_UNROLL for (uint team = 0; team < TEAMS; ++team) { staged[team * DIGITS + digit] = 0; }
  }
  if (item == 0) {
    disordered = 0;
  }
  if (codec != COPSE_VERBATIM) {
    EACH_KEY { words[k].whole = ENCODED(words[k].whole); }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A spot is a digit above a rank, which becomes a place. The surplus of the last tile takes the
  // last digit, and so stays at its end.
  uint spots[PER_ITEM];
  EACH_KEY {
    const uint digit = SOURCE(k) < filled ? digit_of(words[k].whole, rule, codec) : DIGITS - 1;
    spots[k] = digit << 16 | atomic_inc(staged + counters + digit);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  COPSE_UNROLL for (uint d = 0; d < DIGITS_PER_ITEM; ++d) {
    COPSE_UNROLL for (uint team = 0; team < TEAMS; ++team) {
      sums += staged[team * DIGITS + item * DIGITS_PER_ITEM + d];
    }
  }
  sums = sum_before(&space, sums);
  COPSE_UNROLL for (uint d = 0; d < DIGITS_PER_ITEM; ++d) {
    const uint digit = item * DIGITS_PER_ITEM + d;
    targets[digit] = (uint)(sums >> 32) + earlier[d] - (uint)sums;
    COPSE_UNROLL for (uint team = 0; team < TEAMS; ++team) {
      places[team * DIGITS + digit] = (ushort)sums;
      sums += staged[team * DIGITS + digit];
    }
    sums += (ulong)totals[digit] << 32;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  EACH_KEY {
    spots[k] += places[counters + (spots[k] >> 16)];
    staged[spots[k] & 0xFFFF] = (spots[k] & 0xFFFF0000) | SOURCE(k);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  bool wrong = false;
  EACH_KEY { wrong |= staged[PLACE(k)] < staged[sub_sat(PLACE(k), 1U)]; }
  if (wrong) {
    atomic_or(&disordered, 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const bool mend = disordered != 0;
  if (mend) {
    EACH_KEY { staged[SOURCE(k)] = spots[k] >> 16; }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (mend && item % TEAM == 0) {
    for (uint i = own; i < own + TEAM * PER_ITEM; ++i) {
      staged[i] = places[counters + staged[i]]++;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (mend) {
    EACH_KEY { spots[k] = staged[SOURCE(k)]; }
  }

  reorder_words(staged, spots, words);
  // Each spot gets the digit of the key that leaves, for the rows.
  EACH_KEY {
    const uint digit = digit_of(words[k].whole, rule, codec);
    spots[k] = digit << 16 | (spots[k] & 0xFFFF);
    if (PLACE(k) < filled) {
      STORE(moved_words, targets[digit] + PLACE(k), words[k].whole);
    }
  }

  uint own_rows[PER_ITEM];
  EACH_KEY {
    const uint i = first + min(SOURCE(k), filled - 1);
    own_rows[k] = rows ? rows[i] : i;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_KEY { staged[spots[k] & 0xFFFF] = own_rows[k]; }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_KEY {
    if (PLACE(k) < filled) {
      moved_rows[targets[spots[k] >> 16] + PLACE(k)] = staged[PLACE(k)];
    }
  }
}

// Puts each of many lists of distinct rows in order. List i lies in `unordered` from `starts[i]`
// on, and goes to `rows` from `offsets[i]` to before `offsets[i + 1]`.
#include <algorithms/expand.h>
#include <index/point_index/point_rows.h>

// Where the rows go. Unless `lefts` is null, it gets each one's list, counted from `first_list`.
#define LIST_OUTPUT \
  global uint *restrict rows, global uint *restrict lefts, ulong first, uint wide, uint first_list
#define WRITE_LISTED(place, list, row)                            \
  write_row(rows, wide, first + (place), row);                    \
  if (lefts) {                                                    \
    write_row(lefts, wide, first + (place), first_list + (list)); \
  }

// Lists of up to `most` rows. A row's place is the number of those below it. TEAM work-items share
// a list, and so read the same rows at the same time.
kernel void order_short_lists(const global uint* restrict unordered,
                              const global ulong* restrict starts,
                              const global ulong* restrict offsets, uint count, uint most,
                              LIST_OUTPUT) {
  if (COPSE_ITEM / TEAM >= count) {
    return;
  }
  const uint list = (uint)(COPSE_ITEM / TEAM);
  const global uint* own = unordered + starts[list];
  const ulong offset = offsets[list];
  const uint length = (uint)(offsets[list + 1] - offset);
  for (uint i = (uint)(COPSE_ITEM % TEAM); i < length && length <= most; i += TEAM) {
    const uint row = own[i];
    uint below = 0;
    for (uint other = 0; other < length; ++other) {
      below += own[other] < row ? 1 : 0;
    }
    WRITE_LISTED(offset + below, list, row);
  }
}

kernel void measure_long_lists(const global ulong* restrict offsets, uint count, uint most,
                               global ulong* restrict lengths) {
  const ulong list = COPSE_ITEM;
  if (list < count) {
    const ulong length = offsets[list + 1] - offsets[list];
    lengths[list] = length > most ? length : 0;
  }
}

// A word for each row of a long list, by which a sort orders them all.
kernel void pack_long_lists(const global uint* restrict unordered,
                            const global ulong* restrict starts,
                            const global ulong* restrict long_offsets, uint count, ulong total,
                            global ulong* restrict words) {
  const ulong i = COPSE_ITEM;
  if (i < total) {
    const ulong list = range_holding(long_offsets, count, i);
    words[i] = list << 32 | unordered[starts[list] + i - long_offsets[list]];
  }
}

kernel void unpack_long_lists(const global ulong* restrict words,
                              const global ulong* restrict offsets,
                              const global ulong* restrict long_offsets, ulong total, LIST_OUTPUT) {
  const ulong i = COPSE_ITEM;
  if (i < total) {
    const uint list = (uint)(words[i] >> 32);
    WRITE_LISTED(offsets[list] + i - long_offsets[list], list, (uint)words[i]);
  }
}

kernel void shift_offsets(const global ulong* restrict offsets, uint count, ulong earlier,
                          global ulong* restrict shifted, ulong first) {
  if (COPSE_ITEM < count) {
    shifted[first + COPSE_ITEM] = earlier + offsets[COPSE_ITEM];
  }
}

// From the offsets of lists that were made in 2^`part_bits` parts each, gives either the `offsets`
// or the `lengths` of the `count` whole lists.
kernel void join_parts(const global ulong* restrict part_offsets, uint part_bits, uint count,
                       global ulong* restrict offsets, global uint* restrict lengths, ulong first,
                       uint wide) {
  const ulong list = COPSE_ITEM;
  if (offsets && list <= count) {
    offsets[list] = part_offsets[list << part_bits];
  }
  if (lengths && list < count) {
    const ulong length = part_offsets[(list + 1) << part_bits] - part_offsets[list << part_bits];
    write_row(lengths, wide, first + list, (uint)length);
  }
}

// Notes the lists with more than `most` rows and where they start, in no order. Each of the `count`
// lists has 2^`part_bits` parts.
kernel void find_giants(const global ulong* restrict part_starts, uint part_bits, uint count,
                        ulong most, global uint* restrict found, global uint* restrict giants,
                        global ulong* restrict starts) {
  const ulong list = COPSE_ITEM;
  if (list < count &&
      part_starts[(list + 1) << part_bits] - part_starts[list << part_bits] > most) {
    const uint place = atomic_inc(found);
    giants[place] = (uint)list;
    starts[place] = part_starts[list << part_bits];
  }
}

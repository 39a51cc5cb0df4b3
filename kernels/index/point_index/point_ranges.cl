// The points in each ball or box of a batch. SOUGHT says which.
#include <index/point_index/point_batch.h>
#include <index/point_index/point_rows.h>

typedef struct {
  // The high corners of boxes, or the radii of balls, or null if all have the one `radius`.
  const global COPSE_REAL* extents;
  COPSE_REAL radius;
} range_sizes;

// How ranges are cut, and where their lists go. Each is searched in 2^`bits` parts, one for each
// node of that level, and each part has a count and a start.
typedef struct {
  uint bits;
  const global ulong* starts;
  // A range with more matches than this is a giant, and is left for a batch of such.
  ulong most;
  // Only in that batch: the start of each whole list. Its parts go in the order of the batch.
  const global ulong* giant_starts;
} range_parts;

// A count that takes more effort than its `allowance` is dropped, and a second launch makes it in
// 2^`bits` pieces. So that many long counts cannot crowd out a giant one, there are TIERS, each for
// four times the effort of the last, and each with `seats` of its own.
typedef struct {
  // The first TIERS entries count the requests for each tier's seats, less one. The rest are the
  // seats, tier by tier, and each holds the number of a dropped part. Every entry starts as npos.
  // The table is null if nothing is shared.
  global uint* table;
  uint seats;
  uint allowance;
  // This is 0 in the first launch.
  uint bits;
} count_sharing;

COPSE_INLINE bool take_seat(count_sharing sharing, uint tier, uint whole) {
  const uint ticket = atomic_inc(sharing.table + tier) + 1;
  if (ticket < sharing.seats) {
    sharing.table[TIERS + tier * sharing.seats + ticket] = whole;
  }
  return ticket < sharing.seats;
}

APART void collect_for_share(const global COPSE_OWN(header) * restrict index, point_batch batch,
                             ulong item, range_sizes sizes, uint own_rows, range_parts parts,
                             count_sharing sharing, global uint* restrict rows,
                             global uint* restrict counts, uint wide) {
  const uint part_bits = parts.bits;
  const global ulong* starts = parts.starts;
  const uint pieces = TIERS * sharing.seats << sharing.bits;
  FOR_OWN_TURNS(item, sharing.bits != 0 ? pieces : batch.count << part_bits) {
    // The part's number in the batch. In the second launch, a turn is only one piece of a part.
    const uint whole = sharing.bits != 0 ? sharing.table[TIERS + (turn >> sharing.bits)] : turn;
    if (whole == COPSE_NPOS) {
      continue;
    }
    if (SHARE > 1) {
      const uint soon = request_query(index, batch, whole >> part_bits);
      request_line(counts + ((ulong)soon << wide));
    }
    COPSE_REAL query[COPSE_AXES];
    uint home;
    const uint number = read_query(index, batch, whole >> part_bits, query, &home);
    const uint part = whole & ((1U << part_bits) - 1);
    const uint slot = parts.giant_starts ? whole : (number << part_bits) + part;
    if (rows && starts[slot - part + (1U << part_bits)] - starts[slot - part] > parts.most) {
      continue;
    }
    const uint top =
        ((1U << part_bits) + part) << sharing.bits | (turn & ((1U << sharing.bits) - 1));
    home = top != 1 ? 0 : home;
    COPSE_OWN(search) own;
#if SOUGHT == COPSE_BOX
    COPSE_REAL highs[COPSE_AXES];
    COPSE_EACH_AXIS() { highs[axis] = sizes.extents[(ulong)number * COPSE_AXES + axis]; }
    COPSE_OWN(start_box)(&own, index, query, highs, home);
#else
    const COPSE_REAL radius = sizes.extents ? sizes.extents[number] : sizes.radius;
    COPSE_OWN(start_around)(&own, index, query, radius, home);
#endif
    if (top != 1) {
      COPSE_OWN(keep_below)(&own, top);
    }
    ulong start = rows ? starts[slot] : 0;
    const uint room = rows ? (uint)(starts[slot + 1] - start) : 0;
    if (rows && parts.giant_starts) {
      start += parts.giant_starts[whole >> part_bits] - starts[slot - part];
    }
    const uint least = own_rows == COPSE_NPOS ? 0 : own_rows + number + 1;
    uint count = 0;
    ROLLED for (uint tier = sharing.table && sharing.bits == 0 ? 0 : TIERS;; ++tier) {
      own.allowance = tier < TIERS ? sharing.allowance << 2 * tier : COPSE_NPOS;
      count += COPSE_OWN(collect)(&own, SOUGHT, least, rows ? rows + start : 0, room);
      if (own.trail == 0 || take_seat(sharing, tier, whole)) {
        count = own.trail == 0 ? count : 0;
        break;
      }
    }
    if (sharing.bits != 0) {
      // A wide count has its low half first.
      atomic_add(counts + ((ulong)slot << wide), count);
    } else {
      write_row(counts, wide, slot, rows ? min(count, room) : count);
    }
  }
}

// Counts them; and unless `rows` is null, lists them in no order, in the room that `starts` gives.
// Unless `own_rows` is npos, the queries are the index's points from that row on, and each meets
// only later rows.
kernel void collect_ranges(const global COPSE_OWN(header) * restrict index,
                           const global COPSE_REAL* restrict queries,
                           const global uint* restrict order, const global uint* restrict homes,
                           uint bearing_bits, uint count, const global COPSE_REAL* restrict extents,
                           COPSE_REAL radius, uint own_rows, uint part_bits,
                           const global ulong* restrict starts, ulong most,
                           const global ulong* restrict giant_starts, global uint* restrict table,
                           uint seats, uint allowance, uint piece_bits, global uint* restrict rows,
                           global uint* restrict counts, ulong first_count, uint wide) {
  const point_batch batch = {queries, order, homes, bearing_bits, count, 1};
  const range_sizes sizes = {extents, radius};
  const range_parts parts = {part_bits, starts, most, giant_starts};
  const count_sharing sharing = {table, seats, allowance, piece_bits};
  collect_for_share(index, batch, COPSE_ITEM, sizes, own_rows, parts, sharing, rows,
                    counts + (first_count << wide), wide);
}

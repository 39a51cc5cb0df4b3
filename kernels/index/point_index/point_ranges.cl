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
  // Only in that batch: the start of each whole list. Its parts go in the order of their turns.
  const global ulong* giant_starts;
} range_parts;

APART void collect_for_share(const global COPSE_OWN(header) * restrict index, point_batch batch,
                             ulong item, range_sizes sizes, uint own_rows, range_parts parts,
                             global uint* restrict rows, global uint* restrict counts, uint wide) {
  const uint part_bits = parts.bits;
  const global ulong* starts = parts.starts;
  FOR_OWN_TURNS(item, batch.count << part_bits) {
    if (SHARE > 1) {
      const uint soon = request_query(index, batch, turn >> part_bits);
      request_line(counts + ((ulong)soon << wide));
    }
    COPSE_REAL query[COPSE_AXES];
    uint home;
    const uint number = read_query(index, batch, turn >> part_bits, query, &home);
    const uint part = turn & ((1U << part_bits) - 1);
    const uint slot = parts.giant_starts ? turn : (number << part_bits) + part;
    if (rows && starts[slot - part + (1U << part_bits)] - starts[slot - part] > parts.most) {
      continue;
    }
    home = part_bits != 0 ? 0 : home;
    COPSE_OWN(search) own;
#if SOUGHT == COPSE_BOX
    COPSE_REAL highs[COPSE_AXES];
    COPSE_EACH_AXIS() { highs[axis] = sizes.extents[(ulong)number * COPSE_AXES + axis]; }
    COPSE_OWN(start_box)(&own, index, query, highs, home);
#else
    const COPSE_REAL radius = sizes.extents ? sizes.extents[number] : sizes.radius;
    COPSE_OWN(start_around)(&own, index, query, radius, home);
#endif
    if (part_bits != 0) {
      COPSE_OWN(keep_below)(&own, (1U << part_bits) + part);
    }
    ulong start = rows ? starts[slot] : 0;
    const uint room = rows ? (uint)(starts[slot + 1] - start) : 0;
    if (rows && parts.giant_starts) {
      start += parts.giant_starts[turn >> part_bits] - starts[slot - part];
    }
    const uint least = own_rows == COPSE_NPOS ? 0 : own_rows + number + 1;
    const uint count = COPSE_OWN(collect)(&own, SOUGHT, least, rows ? rows + start : 0, room);
    write_row(counts, wide, slot, rows ? min(count, room) : count);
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
                           const global ulong* restrict giant_starts, global uint* restrict rows,
                           global uint* restrict counts, ulong first_count, uint wide) {
  const point_batch batch = {queries, order, homes, bearing_bits, count};
  const range_sizes sizes = {extents, radius};
  const range_parts parts = {part_bits, starts, most, giant_starts};
  collect_for_share(index, batch, COPSE_ITEM, sizes, own_rows, parts, rows,
                    counts + (first_count << wide), wide);
}

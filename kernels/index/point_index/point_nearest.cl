// The nearest points to each query of a batch.
#if THOROUGH
#define COPSE_EXACT_MEASURES
#endif
#include <index/point_index/point_batch.h>
#include <index/point_index/point_rows.h>

// What only a THOROUGH search has. See point_thorough.h.
typedef struct {
  const global void* flats;
  const global ulong* layers;
} search_aids;

#if THOROUGH
#include <index/point_index/point_thorough.h>
#define FILL_LIST(own, left_out, found) find_thoroughly(own, aids, home, found)
// On an H100, handfuls save a third of the time for 30 neighbours. They lose where the list is
// short, or a point takes more registers or more arithmetic.
#elif COPSE_LISTED >= 16 && ITEMS > 1 && COPSE_BITS == 32 && COPSE_AXES <= 3 && \
    COPSE_FIXED_METRIC != COPSE_GREAT_CIRCLE
#include <index/point_index/point_handfuls.h>
#define FILL_LIST find_by_handfuls
#else
#define FILL_LIST COPSE_OWN(find_nearest)
#endif

typedef struct {
  // Unless this is null, each search is a trial that stops at an effort of `allowance`. It writes
  // no answer, but here its effort and its furthest row.
  global uint2* trials;
  uint allowance;
  global uint* rows;
  uint wide;
  global COPSE_REAL* distances;
  // Whether both start at a multiple of four elements.
  bool is_aligned;
} neighbour_output;

COPSE_INLINE void write_match(neighbour_output out, ulong place, COPSE_OWN(match) found) {
  write_row(out.rows, out.wide, place, COPSE_OWN(row_of)(found));
  out.distances[place] = COPSE_OWN(given_distance)(found);
}

#if COPSE_LISTED >= 4 && ITEMS > 1
#define FOUR_OF(part, four)                                                      \
  (COPSE_OWN(part)(four[0]), COPSE_OWN(part)(four[1]), COPSE_OWN(part)(four[2]), \
   COPSE_OWN(part)(four[3]))
#define REAL_4 COPSE_JOIN(REAL_4, COPSE_BITS)
#define REAL_4_32 float4
#define REAL_4_64 double4

COPSE_INLINE void write_four(neighbour_output out, ulong place, const COPSE_OWN(match) * four) {
  const uint4 rows = (uint4)FOUR_OF(row_of, four);
  if (out.wide) {
    ((global long4*)out.rows)[place / 4] = convert_long4(rows + 1) - 1;
  } else {
    ((global uint4*)out.rows)[place / 4] = rows;
  }
  ((global REAL_4*)out.distances)[place / 4] = (REAL_4)FOUR_OF(given_distance, four);
}

// Writes the last `k` of the list from `first` on. Each work-item writes somewhere else, so a GPU
// takes as long over one element as over an aligned four.
COPSE_INLINE void write_list(neighbour_output out, ulong first, uint k,
                             const COPSE_OWN(nearest) * found) {
  // So many of the last fill no four. Registers have no index, so each is chosen among four.
  const uint odd = (uint)(first + k) % 4;
  COPSE_UNROLL for (int start = 0; start <= COPSE_LISTED; start += 4) {
    COPSE_OWN(match) four[4];
    COPSE_UNROLL for (int i = 0; i < 4; ++i) {
      four[i] = found->kept[COPSE_LISTED - 1];
      COPSE_UNROLL for (int shift = 0; shift < 4; ++shift) {
        const int from = start + i - shift;
        if (from >= 0 && from < COPSE_LISTED) {
          four[i] = COPSE_OWN(either)(odd == (uint)shift, found->kept[from], four[i]);
        }
      }
    }
    const int rank = start - (int)odd - (COPSE_LISTED - (int)k);
    if (rank >= 0 && rank + 4 <= (int)k && out.is_aligned) {
      write_four(out, first + rank, four);
    } else {
      COPSE_UNROLL for (int i = 0; i < 4; ++i) {
        if (rank + i >= 0 && rank + i < (int)k) {
          write_match(out, first + (rank + i), four[i]);
        }
      }
    }
  }
}
#elif COPSE_LISTED
COPSE_INLINE void write_list(neighbour_output out, ulong first, uint k,
                             const COPSE_OWN(nearest) * found) {
  COPSE_UNROLL for (uint i = 0; i < COPSE_LISTED; ++i) {
    if (i + k >= COPSE_LISTED) {
      write_match(out, first + (i + k - COPSE_LISTED), found->kept[i]);
    }
  }
}
#else
COPSE_INLINE void write_list(neighbour_output out, ulong first, uint k,
                             COPSE_OWN(nearest) * found) {
  for (uint rank = k; rank-- != 0;) {
    write_match(out, first + rank, COPSE_OWN(take_furthest)(found));
  }
}
#endif

APART void find_for_share(const global COPSE_OWN(header) * restrict index, point_batch batch,
                          ulong item, uint own_rows, uint k, COPSE_REAL max_distance,
                          global COPSE_OWN(match) * restrict heaps, search_aids aids,
                          neighbour_output out) {
  FOR_OWN_TURNS(item, batch.count) {
    if (SHARE > 1) {
      const ulong soon = (ulong)request_query(index, batch, turn) * k;
      request_line(out.rows + (soon << out.wide));
      request_line(out.distances + soon);
    }
    COPSE_REAL query[COPSE_AXES];
    uint home;
    const uint number = read_query(index, batch, turn, query, &home);
    COPSE_OWN(search) own;
    COPSE_OWN(nearest) found;
    found.count = k;
#if !COPSE_LISTED
    found.kept = heaps + item * k;
#endif
    COPSE_OWN(start_around)(&own, index, query, max_distance, THOROUGH ? 0 : home);
    own.allowance = out.allowance;
    FILL_LIST(&own, own_rows == COPSE_NPOS ? COPSE_NPOS : own_rows + number, &found);
    if (out.trials) {
      out.trials[turn] = (uint2)(own.effort, COPSE_OWN(row_of)(COPSE_OWN(furthest)(&found)));
    } else {
      write_list(out, (ulong)number * k, k, &found);
    }
  }
}

// Unless `own_rows` is npos, the queries are the index's points from that row on.
kernel void find_nearest(const global COPSE_OWN(header) * restrict index,
                         const global COPSE_REAL* restrict queries,
                         const global uint* restrict order, const global uint* restrict homes,
                         uint bearing_bits, uint count, uint step, uint own_rows, uint k,
                         COPSE_REAL max_distance, global COPSE_OWN(match) * restrict heaps,
                         const global uint* restrict flats, const global ulong* restrict layers,
                         global uint2* restrict trials, uint allowance, global uint* restrict rows,
                         ulong first_row, uint wide, global COPSE_REAL* restrict distances,
                         ulong first_distance) {
  const point_batch batch = {queries, order, homes, bearing_bits, count, step};
  const search_aids aids = {flats, layers};
  const neighbour_output out = {trials,
                                allowance,
                                rows + (first_row << wide),
                                wide,
                                distances + first_distance,
                                (first_row | first_distance) % 4 == 0};
  find_for_share(index, batch, COPSE_ITEM, own_rows, k, max_distance, heaps, aids, out);
}

// Lists the pairs of an overlap join, from what interval_search.cl finds, which comes before this
// file. A work-item walks the tree for one query, or for one piece of a query with many partners.
#include <algorithms/expand.h>
#include <launch/work_group.h>

// `least` is 1 to keep the queries without a partner.
kernel void count_meetings(const global uint* ended, const global uint* started, ulong count,
                           uint least, uint most_walked, global ulong* restrict lengths,
                           global uint* has_long) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const uint partners = started[i] - ended[i];
    lengths[i] = max(partners, least);
    if (partners > most_walked && *(volatile global uint*)has_long == 0) {
      atomic_or(has_long, 1);
    }
  }
}

// An interval meets the queries by which it has not ended, less those by which it has not started.
// Both columns count the queries with a number below each position.
kernel void flag_unmet(const global uint* tree, const global uint* by_low, ulong size,
                       const global ulong* ended_below, const global ulong* started_below,
                       global uchar* restrict flags) {
  const ulong place = COPSE_ITEM;
  if (place < size) {
    flags[ROW_AT(by_low, place)] =
        ended_below[tree[size - 1 - place] + 1] == started_below[place + 1];
  }
}

// The places from `ended` to `started` are as many as the partners, and are cut into `near` pieces
// of one length. The partners before those may be far apart, so their places make no more pieces.
typedef struct {
  uint far;
  uint near;
} piece_counts;

COPSE_FUNCTION piece_counts pieces_of(uint first, uint ended, uint started, uint piece) {
  const uint near = (started - ended - 1) / piece + 1;
  return (piece_counts){first == ended ? 0 : min(near, (ended - first - 1) / piece + 1), near};
}

kernel void count_pieces(const global uint* ended, const global uint* started, ulong count,
                         const global uint* firsts, uint least, uint most_walked, uint piece,
                         global ulong* restrict pieces) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const uint partners = started[i] - ended[i];
  if (partners <= most_walked) {
    pieces[i] = partners != 0 ? 1 : least;
  } else {
    const piece_counts cut = pieces_of(firsts[ended[i]], ended[i], started[i], piece);
    pieces[i] = (ulong)cut.far + cut.near;
  }
}

kernel void measure_pieces(const global ulong* piece_offsets, ulong count, ulong pieces,
                           const global uint* all_ended, const global uint* all_started,
                           const global uint* tree, const global ulong* level_starts, uint size,
                           const global uint* firsts, uint most_walked, uint piece,
                           global uint* restrict queries, global uint* restrict first_places,
                           global ulong* restrict lengths) {
  const ulong i = COPSE_ITEM;
  if (i >= pieces) {
    return;
  }
  const ulong query = range_holding(piece_offsets, count, i);
  const uint ended = all_ended[query];
  const uint started = all_started[query];
  uint first = ended == COPSE_NPOS ? 0 : firsts[ended];
  uint length = max(started - ended, 1U);
  if (length > most_walked) {
    const piece_counts cut = pieces_of(first, ended, started, piece);
    const ulong own = i - piece_offsets[query];
    const bool is_far = own < cut.far;
    const ulong part = is_far ? own : own - cut.far;
    const uint parts = is_far ? cut.far : cut.near;
    const uint start = is_far ? first : ended;
    const uint places = (is_far ? ended : started) - start;
    const uint end = start + (uint)((part + 1) * places / parts);
    first = next_reaching(tree, level_starts, size, start + (uint)(part * places / parts), ended);
    length = 0;
    ROLLED for (uint place = first; place < end; ++length) {
      place = next_reaching(tree, level_starts, size, place + 1, ended);
    }
  }
  queries[i] = (uint)query;
  first_places[i] = first;
  lengths[i] = length;
}

// With -1 for `npos`, if it `is_wide`.
COPSE_FUNCTION void store_joined(global void* rows, ulong i, uint row, bool is_wide) {
  if (is_wide) {
    ((global long*)rows)[i] = row == COPSE_NPOS ? -1 : (long)row;
  } else {
    ((global uint*)rows)[i] = row;
  }
}

// On a GPU, each work-item puts so many places into local memory at a time. The work-group then
// writes them out together, in runs that fill whole sectors.
#define ROUND 16U
// On a CPU, a search of the tree takes about as long as passing so many places.
#define MOST_MISSED 16U

#if ITEMS == 1
#define TOGETHER
#else
#define TOGETHER __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
#endif

// Without `queries` and `first_places`, each walk is one whole query.
TOGETHER kernel void list_meetings(const global ulong* offsets, ulong walks,
                                   const global uint* queries, const global uint* first_places,
                                   const global uint* all_ended, const global uint* tree,
                                   const global ulong* level_starts, uint size,
                                   const global uint* firsts, const global uint* by_low,
                                   uint is_wide, global void* restrict left,
                                   global void* restrict right) {
  const ulong i = min(COPSE_ITEM, walks - 1);
  const ulong offset = offsets[i];
  const uint length = COPSE_ITEM < walks ? (uint)(offsets[i + 1] - offset) : 0;
  const uint query = ROW_AT(queries, i);
  const uint ended = all_ended[query];
  uint place = ended == COPSE_NPOS ? COPSE_NPOS : first_places ? first_places[i] : firsts[ended];
#if ITEMS == 1
  if (place == COPSE_NPOS && length != 0) {
    store_joined(left, offset, query, is_wide);
    store_joined(right, offset, COPSE_NPOS, is_wide);
    return;
  }
  // Every place is written, and then kept or overwritten, which spares a CPU its branches.
  ROLLED for (uint k = 0, missed = 0; k < length; ++place) {
    if (missed == MOST_MISSED) {
      place = next_reaching(tree, level_starts, size, place, ended);
    }
    const uint meets = tree[size - 1 - place] >= ended;
    store_joined(left, offset + k, query, is_wide);
    store_joined(right, offset + k, ROW_AT(by_low, place), is_wide);
    k += meets;
    missed = (missed + 1) & (meets - 1);
  }
#else
  // One more than a round keeps the work-items in different banks.
  local uint places[ITEMS][ROUND + 1];
  local ulong group_offsets[ITEMS];
  local uint2 group_walks[ITEMS];
  local uint longest;
  const uint item = get_local_id(0);
  if (item == 0) {
    longest = 0;
  }
  group_offsets[item] = offset;
  group_walks[item] = (uint2)(query, length);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_max(&longest, length);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint most = longest;
  ROLLED for (uint done = 0; done < most; done = add_sat(done, ROUND)) {
    ROLLED for (uint k = 0; k < min(sub_sat(length, done), ROUND); ++k) {
      place = done + k == 0 ? place : next_reaching(tree, level_starts, size, place + 1, ended);
      places[item][k] = place;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    _Pragma("unroll 4") for (uint step = 0; step < ROUND; ++step) {
      const uint owner = (step * ITEMS + item) / ROUND;
      const uint k = (step * ITEMS + item) % ROUND;
      if (done + k < group_walks[owner].y) {
        const ulong pair = group_offsets[owner] + done + k;
        const uint found = places[owner][k];
        store_joined(left, pair, group_walks[owner].x, is_wide);
        store_joined(right, pair, found == COPSE_NPOS ? found : ROW_AT(by_low, found), is_wide);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
}

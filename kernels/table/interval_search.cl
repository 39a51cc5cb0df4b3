// Searches of the right intervals, which are in two timelines. An interval's *place* is its
// position by code and low end, and its *rank* its position by code and high end.
//
// Two numbers describe a query. `ended` is the first rank that does not end before it, and
// `started` the first place that starts after it. It meets the intervals with a place below
// `started` and a rank of `ended` or more. Since all that have ended have also started, those are
// `started - ended`. Both count from the start of all codes, so nothing later needs the codes or
// the ends.
//
// The tree holds the rank of each place, from the last place to the first, so that its search
// finds the next place.
#include <table/distances.h>
#include <table/timeline.h>

#define COPSE_INDEX ranks
#include <copse/reach_tree.h>

// As in src/table/interval_search.cpp.
#define FOUND_NO_ROW 1U
#define FOUND_LONG_DISTANCE 2U

#define EACH_SEARCH ROLLED for (uint k = 0; k < SEARCHES && k < searches; ++k)

// The first place from `place` on whose rank is `least` or more, or else `size`.
COPSE_FUNCTION uint next_reaching(const global uint* tree, const global ulong* level_starts,
                                  uint size, uint place, uint least) {
  return size - 1 - COPSE_OWN(last_at_least)(tree, level_starts, size - place, least);
}

kernel void rank_rows(const global uint* by_high, uint size, global uint* restrict ranks) {
  if (COPSE_ITEM < size) {
    ranks[ROW_AT(by_high, COPSE_ITEM)] = (uint)COPSE_ITEM;
  }
}

kernel void fill_ranks(const global uint* by_low, const global uint* ranks,
                       const global ulong* level_starts, uint level, ulong count,
                       global uint* tree) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    tree[level_starts[level] + i] =
        level == 0 ? ranks[ROW_AT(by_low, count - 1 - i)]
                   : COPSE_OWN(highest_of_eight)(tree + level_starts[level - 1] + 8 * i);
  }
}

kernel void find_firsts(const global uint* tree, const global ulong* level_starts, uint size,
                        global uint* restrict firsts) {
  if (COPSE_ITEM < size) {
    firsts[COPSE_ITEM] = next_reaching(tree, level_starts, size, 0, (uint)COPSE_ITEM);
  }
}

// Each query's `ended`, or `npos` if its code is `groups` or more. A work-item takes its SEARCHES
// one step further in turn, so that a CPU waits for many reads at once.
kernel void find_ended(const global uint* codes, ulong count, const global void* query_lows,
                       uint type, uint is_open, uint groups, const global uint* starts,
                       const global ulong* highs, global uint* restrict all_ended) {
  const ulong own = COPSE_ITEM * SEARCHES;
  const uint searches = (uint)min(sub_sat(count, own), (ulong)SEARCHES);
  ulong lows[SEARCHES];
  uint firsts[SEARCHES];
  uint lengths[SEARCHES];
  uint longest = 0;
  EACH_SEARCH {
    const uint code = codes[own + k];
    lows[k] = word_at(query_lows, own + k, type);
    firsts[k] = code < groups ? starts[code] : COPSE_NPOS;
    lengths[k] = code < groups ? starts[code + 1] - firsts[k] : 0;
    longest = max(longest, lengths[k]);
  }
  ROLLED for (uint step = 0; longest != 0; longest /= 2, ++step) {
    EACH_SEARCH {
      const uint length = lengths[k] >> step;
      const ulong high = highs[length != 0 ? firsts[k] + length / 2 : 0];
      firsts[k] += (length - length / 2) * ((high < lows[k]) | (is_open & (high == lows[k])));
    }
  }
  EACH_SEARCH { all_ended[own + k] = firsts[k]; }
}

// As `first_place_from`, in steps that double, for a place that is likely to be near the first.
COPSE_FUNCTION uint near_place_from(const global ulong* times, uint first, uint end, ulong word,
                                    bool beyond) {
  ROLLED for (ulong step = 8; step < end - first; step *= 2) {
    const ulong time = times[first + step];
    if (beyond ? time > word : time >= word) {
      end = first + (uint)step;
      break;
    }
    first += (uint)step + 1;
  }
  return first_place_from(times, first, end, word, beyond);
}

// Without `all_started`, the `answers` become the counts. They come in as each query's `ended`.
kernel void measure_queries(const global uint* codes, ulong count, const global void* query_highs,
                            uint type, uint is_open, const global uint* starts,
                            const global ulong* lows, global uint* restrict answers,
                            global uint* restrict all_started) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const uint ended = answers[i];
  const uint end = ended == COPSE_NPOS ? ended : starts[codes[i] + 1];
  const uint started = near_place_from(lows, ended, end, word_at(query_highs, i, type), !is_open);
  if (all_started) {
    answers[i] = started == ended ? COPSE_NPOS : ended;
    all_started[i] = started == ended ? COPSE_NPOS : started;
  } else {
    answers[i] = started - ended;
  }
}

// Of right intervals at one distance, these win in this order.
#define MEETS 0U
#define LIES_BEFORE 1U
#define LIES_LATER 2U

typedef struct {
  ulong apart;
  uint side;
  // The low end, or zero if it lies before. Two that lie later at one distance have different low
  // ends only if they or the query are empty.
  ulong low;
  uint row;
} neighbour;

COPSE_FUNCTION neighbour nearer(neighbour a, neighbour b) {
  const bool first = a.apart != b.apart ? a.apart < b.apart
                     : a.side != b.side ? a.side < b.side
                     : a.low != b.low   ? a.low < b.low
                                        : a.row < b.row;
  return first ? a : b;
}

// If `half_open`, the empty intervals of each code follow those of all codes. The `rows` come in
// as each query's `ended`.
kernel void find_nearest(const global uint* codes, ulong count, const global void* query_lows,
                         const global void* query_highs, uint type, uint half_open,
                         uint high_is_open, uint groups, const global uint* starts,
                         const global ulong* lows, const global uint* by_low,
                         const global ulong* highs, const global uint* by_high,
                         const global uint* firsts, uint distance_bytes, global uint* restrict rows,
                         global void* restrict distances, global uint* findings) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const uint code = codes[i];
  const ulong low = word_at(query_lows, i, type);
  const ulong high = word_at(query_highs, i, type);
  neighbour best = {ULONG_MAX, UINT_MAX, 0, COPSE_NPOS};
  const uint lists = code == COPSE_NPOS ? 0 : 1 + half_open;
  ROLLED for (uint list = 0; list < lists && best.side != MEETS; ++list) {
    const uint group = (code < groups ? code : code - groups) + list * groups;
    const uint start = starts[group];
    const uint end = starts[group + 1];
    const uint ended =
        list == 0 && code < groups ? rows[i] : first_place_from(highs, start, end, low, half_open);
    if (ended != end) {
      const uint place = firsts[ended];
      const ulong next = lows[place];
      const bool meets = list == 0 && code < groups && (high_is_open ? next < high : next <= high);
      best = nearer(best, (neighbour){next > high ? distance_between(next, high, type) : 0,
                                      meets ? MEETS : LIES_LATER, next, ROW_AT(by_low, place)});
    }
    if (ended != start && best.side != MEETS) {
      const ulong last = highs[ended - 1];
      const bool is_tied = ended - 1 != start && highs[ended - 2] == last;
      const uint rank = is_tied ? first_place_from(highs, start, ended, last, false) : ended - 1;
      best = nearer(best, (neighbour){distance_between(low, last, type), LIES_BEFORE, 0,
                                      ROW_AT(by_high, rank)});
    }
  }
  rows[i] = best.row;
  const ulong apart = best.row == COPSE_NPOS ? 0 : best.apart;
  if (distance_bytes == 16) {
    ((global ulong2*)distances)[i] = (ulong2)(0, apart);
  } else {
    store_number(distances, i, distance_bytes == 4 ? COPSE_U32 : COPSE_U64, apart);
  }
  const uint found = best.row == COPSE_NPOS ? FOUND_NO_ROW
                     : apart > LONG_MAX     ? FOUND_LONG_DISTANCE
                                            : 0;
  // Reading first spares all but the first few their turn at the atomic.
  if (found != 0 && (*(volatile global uint*)findings & found) == 0) {
    atomic_or(findings, found);
  }
}

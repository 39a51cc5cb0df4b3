// The window of each place of a timeline, as its first place and its end; and the answers that need
// no more than those. Answers are written by row.
#include <algorithms/operations.h>
#include <algorithms/select.h>
#include <table/timeline.h>

// As in window_bounds.cpp.
typedef struct {
  // A distance between the words of integers, or the bits of a float.
  ulong length;
  // That of the times if they are floats, and the length is not zero.
  uint float_type;
  uint includes_start;
  uint includes_end;
  uint groups;
} window_rule;

typedef struct {
  ulong word;
  // Whether the window starts after the times that equal it.
  bool beyond;
} threshold;

// Knuth's error of a sum tells on which side of its rounded value the true start lies.
RARE threshold float_start(ulong word, ulong length, uint type, bool includes_start) {
  const ulong sign = sign_bit(type);
  const ulong time = copse_decode_half(word, type);
  const ulong start = sum_of(time, length ^ sign, type);
  const ulong taken = sum_of(start, time ^ sign, type);
  const ulong kept = sum_of(start, taken ^ sign, type);
  const ulong error =
      sum_of(sum_of(time, kept ^ sign, type), sum_of(length ^ sign, taken ^ sign, type), type);
  threshold found = {copse_encode_half(start, type), !includes_start};
  if (is_nan(start, type) || length == infinity_of(type)) {
    found.word = 0;
  } else if (is_nan(error, type)) {
    found.beyond = start != time;
  } else if ((error & ~sign) != 0) {
    found.beyond = (error & sign) == 0;
  }
  return found;
}

// As `first_place_from`. If it is `near`, a CPU looks at four times after another, which takes
// fewer steps and branches.
COPSE_FUNCTION uint place_from(const global ulong* times, uint first, uint end, ulong word,
                               bool beyond, bool near) {
  const ulong bar = add_sat(word, (ulong)beyond);
  ROLLED while (ITEMS == 1 && near && end - first >= 4 && bar != ULONG_MAX) {
    const global ulong* next = times + first;
    if (next[3] >= bar) {
      return first + (next[0] < bar) + (next[1] < bar) + (next[2] < bar);
    }
    first += 4;
  }
  return first_place_from(times, first, end, word, beyond);
}

// `low` is the window of an earlier place and `high` that of a later one, which bound the searches.
COPSE_FUNCTION uint2 window_of(const global ulong* times, uint place, uint start, uint end,
                               uint2 low, uint2 high, window_rule rule, bool near) {
  const ulong word = times[place];
  threshold from = {sub_sat(word, rule.length), !rule.includes_start && word >= rule.length};
  if (rule.float_type != 0) {
    from = float_start(word, rule.length, rule.float_type, rule.includes_start);
  }
  // Most times have no equal, which their neighbour shows.
  uint last = place + (rule.includes_end ? 1 : 0);
  if (rule.includes_end ? last < end && times[last] == word
                        : last > start && times[last - 1] == word) {
    last = place_from(times, max(rule.includes_end ? last : start, low.y), min(end, high.y), word,
                      rule.includes_end, near);
  }
  return (
      uint2)(place_from(times, max(start, low.x), min(last, high.x), from.word, from.beyond, near),
             last);
}

APART void find_some_windows(const global ulong* restrict times, const global uint* restrict codes,
                             const global uint* restrict starts, uint count, window_rule rule,
                             const global uint2* restrict samples, uint first, uint places,
                             global uint2* restrict bounds) {
  const uint leg = first / LEG;
  uint2 window = samples ? samples[leg] : (uint2)(0);
  const uint2 high = samples && (leg + 1UL) * LEG < count ? samples[leg + 1] : (uint2)(count);
  ROLLED for (uint k = 0; k < places; ++k) {
    const uint code = CODE(codes, first + k);
    window = code == COPSE_NPOS ? (uint2)(starts[rule.groups])
                                : window_of(times, first + k, starts[code], starts[code + 1],
                                            window, high, rule, places > 1);
    bounds[k] = window;
  }
}

// Windows only move forward. So a first launch, which is `sampling`, finds that of each leg's first
// place, and the second searches between those. A row without a code has an empty window.
kernel void find_windows(const global ulong* restrict times, const global uint* restrict codes,
                         const global uint* restrict starts, uint count, window_rule rule,
                         uint sampling, const global uint2* restrict samples,
                         global uint2* restrict bounds) {
  const ulong first = COPSE_ITEM * (sampling ? LEG : PLACES_PER_ITEM);
  if (first < count) {
    find_some_windows(times, codes, starts, count, rule, samples, (uint)first,
                      sampling ? 1 : places_at(first, count),
                      bounds + (sampling ? COPSE_ITEM : first));
  }
}

kernel void count_in_windows(const global uint2* restrict bounds,
                             const global ulong* restrict nulls,
                             const global ulong* restrict nulls_before,
                             const global uint* restrict rows, const global uint* restrict tour,
                             uint count, global ulong* restrict results) {
  const ulong place = toured_place(tour, COPSE_ITEM, count);
  if (place < count) {
    const uint2 window = bounds[place];
    results[ROW_AT(rows, place)] = unmarked_within(nulls, nulls_before, window.x, window.y);
  }
}

// For each row, the one that is `by` places earlier in its group, or npos.
kernel void shift_rows(const global uint* restrict codes, const global uint* restrict starts,
                       const global uint* restrict rows, const global uint* restrict tour,
                       uint count, long by, global uint* restrict sources) {
  const ulong place = toured_place(tour, COPSE_ITEM, count);
  if (place < count) {
    const uint code = CODE(codes, place);
    const long source = (long)place - by;
    sources[ROW_AT(rows, place)] =
        source >= starts[code] && source < starts[code + 1] ? ROW_AT(rows, source) : COPSE_NPOS;
  }
}

kernel void flag_first_ties(const global uint2* restrict ties, uint count,
                            global uchar* restrict flags) {
  if (COPSE_ITEM < count) {
    flags[COPSE_ITEM] = ties[COPSE_ITEM].x == COPSE_ITEM;
  }
}

// As copse::rank_method.
#define AVERAGE_RANK 0
#define LEAST_RANK 1
#define GREATEST_RANK 2
#define FIRST_RANK 3

// Each window is of equal values. For dense ranks, `firsts` select the first place of each. A row
// without a code gets a NaN.
kernel void rank_rows(const global uint2* restrict ties, const global uint* restrict codes,
                      const global uint* restrict starts, const global ulong* restrict firsts,
                      const global ulong* restrict firsts_before, const global uint* restrict rows,
                      const global uint* restrict tour, uint count, uint method, uint descending,
                      global ulong* restrict results) {
  const ulong place = toured_place(tour, COPSE_ITEM, count);
  if (place >= count) {
    return;
  }
  const uint code = CODE(codes, place);
  ulong rank = nan_of(COPSE_F64);
  if (code != COPSE_NPOS) {
    const uint2 own = ties[place];
    const uint2 better =
        descending ? (uint2)(own.y, starts[code + 1]) : (uint2)(starts[code], own.x);
    const ulong all = better.y - better.x;
    const ulong ahead =
        firsts ? all - unmarked_within(firsts, firsts_before, better.x, better.y) : all;
    const ulong rivals = own.y - own.x - 1;
    const ulong twice = 2 * (ahead + 1) + (method == AVERAGE_RANK    ? rivals
                                           : method == GREATEST_RANK ? 2 * rivals
                                           : method == FIRST_RANK    ? 2 * (place - own.x)
                                                                     : 0);
    // Half of that as a double, which the device need not have.
    const uint width = 64 - (uint)clz(twice);
    rank = ((1020UL + width) << 52) + (twice << (53 - width));
  }
  results[ROW_AT(rows, place)] = rank;
}

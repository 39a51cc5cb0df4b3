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

APART uint2 window_of(const global ulong* times, uint place, uint start, uint end, uint2 low,
                      uint2 high, window_rule rule) {
  const ulong word = times[place];
  threshold from = {sub_sat(word, rule.length), !rule.includes_start && word >= rule.length};
  if (rule.float_type != 0) {
    from = float_start(word, rule.length, rule.float_type, rule.includes_start);
  }
  // Most times have no equal, which their neighbour shows.
  uint last = place + (rule.includes_end ? 1 : 0);
  if (rule.includes_end && last < end && times[last] == word) {
    last = first_place_from(times, max(last, low.y), min(end, high.y), word, true);
  } else if (!rule.includes_end && last > start && times[last - 1] == word) {
    last = first_place_from(times, max(start, low.y), min(last, high.y), word, false);
  }
  return (
      uint2)(first_place_from(times, max(start, low.x), min(last, high.x), from.word, from.beyond),
             last);
}

// Windows only move forward. So a first launch finds that of each leg's first place, and the
// second, with a `step` of one, searches between those. A row without a code has an empty window.
kernel void find_windows(const global ulong* restrict times, const global uint* restrict codes,
                         const global uint* restrict starts, uint count, window_rule rule,
                         uint step, const global uint2* restrict samples,
                         global uint2* restrict bounds) {
  if (COPSE_ITEM * step >= count) {
    return;
  }
  const uint place = (uint)COPSE_ITEM * step;
  const uint code = CODE(codes, place);
  const uint sample = place / LEG;
  const uint2 low = samples ? samples[sample] : (uint2)(0);
  const uint2 high = samples && (sample + 1UL) * LEG < count ? samples[sample + 1] : (uint2)(count);
  bounds[COPSE_ITEM] =
      code == COPSE_NPOS ? (uint2)(starts[rule.groups])
                         : window_of(times, place, starts[code], starts[code + 1], low, high, rule);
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

// For each place, the fold of its value and the earlier ones of its group. See folds.h.
//
// The places are in order of their blocks, of 2^`bits` codes each, and a work-group keeps a fold
// for each code of one block as it sweeps its segment of the places. A first sweep finds what each
// segment adds to its last block, `carry_folds` what each one starts with, and a second sweep
// writes the results.
#include <launch/work_group.h>
#include <table/folds.h>

COPSE_FUNCTION uint block_at(const global uint* codes, uint place, uint bits) {
  return (uint)((ulong)codes[place] >> bits);
}

typedef struct {
  fixed number;
  uint code;
  uint is_null;
} loaded_row;

// Without values, each row counts as one.
COPSE_FUNCTION loaded_row row_at(const global uint* codes, const global void* values,
                                 const global uchar* nulls, uint place, uint type) {
  const loaded_row own = {values ? load_element(values, place, type) : fixed_of(1, 0), codes[place],
                          nulls ? nulls[place] : 0};
  return own;
}

COPSE_FUNCTION element element_in(loaded_row own, fold_plan plan, global uint* news) {
  return own.is_null ? NO_ELEMENT : element_of(own.number, plan, news);
}

COPSE_FUNCTION void write_running(fold all, element own, bool counts, fold_plan plan,
                                  global void* results, uint place, global uint* news) {
#if FOLD == WRAPPING
  if (overflows(all - own, all, plan.result, plan.least_sum)) {
    atomic_or(news, OVERFLOWED);
  }
  all -= counts ? 1 : 0;
#endif
  write_fold(all, 1, plan, results, place, news);
}

#if ITEMS == 1

APART void sweep_in_turn(const global uint* restrict codes, const global void* restrict values,
                         const global uchar* restrict nulls, uint first, uint end, fold_plan plan,
                         global fold* restrict folds, global void* restrict results,
                         global uint* news) {
  ROLLED for (uint place = first; place < end; ++place) {
    const loaded_row loaded = row_at(codes, values, nulls, place, plan.type);
    const element own = element_in(loaded, plan, news);
    const fold all = with(folds[loaded.code], own);
    folds[loaded.code] = all;
    if (results) {
      write_running(all, own, !values, plan, results, place, news);
    }
  }
}

// On a CPU all codes are one block, and each segment changes its `slots` of the `folds` in place.
GROUP_KERNEL sweep_folds(const global uint* codes, const global uint* starts,
                         const global void* values, const global uchar* nulls, uint count,
                         uint segment, uint bits, uint slots, fold_plan plan, global fold* folds,
                         global void* results, global uint* news) {
  const uint first = get_group_id(0) * segment;
  sweep_in_turn(codes, values, nulls, first, first + min(segment, count - first), plan,
                folds + get_group_id(0) * (ulong)slots, results, news);
}

#else

// A mask has a bit for each work-item, and then a word with a bit for each word that is not zero.
#define SUMMARY ((ITEMS + 31) / 32)
#define MASK_WORDS (SUMMARY + 1)
#define NO_LINK 0xFFFFU

// Segments meet at the start of a block, unless that block is long enough to be worth sharing.
COPSE_FUNCTION uint seam_near(const global uint* codes, const global uint* starts, uint count,
                              uint segment, uint bits, uint place) {
  const global uint* block = starts + block_at(codes, min(place, count - 1), bits);
  return place < count && (block[1] - block[0]) / 3 < segment / 2 ? block[0] : place;
}

// Each step takes a place for each work-item. Those that have one code elect a leader, and mark
// themselves in its mask, where each finds the one before it. Each round then doubles the length of
// the chain that a work-item has folded. So no step is slow, however many of its codes are equal.
GROUP_KERNEL sweep_folds(const global uint* restrict codes, const global uint* restrict starts,
                         const global void* restrict values, const global uchar* restrict nulls,
                         uint count, uint segment, uint bits, uint slots, fold_plan plan,
                         global fold* restrict folds, global void* restrict results,
                         global uint* news) {
  local fold so_far[SLOTS];
  local uchar leaders[SLOTS];
  local uint masks[MASK_WORDS * ITEMS];
  local fold chains[ITEMS];
  local ushort links[ITEMS];
  local uint last_busy_round;

  const uint item = get_local_id(0);
  global fold* kept = folds + get_group_id(0) * (ulong)slots;
  const uint even_start = get_group_id(0) * segment;
  const uint even_end = even_start + min(segment, count - even_start);
  const uint start = seam_near(codes, starts, count, segment, bits, even_start);
  const uint end = seam_near(codes, starts, count, segment, bits, even_end);
  // Nothing is carried over such a seam, and the totals are zero already.
  if (!results && end != even_end) {
    return;
  }
  const fold nothing = {0};
  COPSE_UNROLL for (uint word = 0; word < MASK_WORDS; ++word) { masks[word * ITEMS + item] = 0; }
  if (item == 0) {
    last_busy_round = 0;
  }
  uint round = 0;
  uint first = results ? start : max(start, starts[block_at(codes, even_end - 1, bits)]);
  ROLLED while (first < end) {
    const uint stop = min(end, starts[block_at(codes, first, bits) + 1]);
    ROLLED for (uint slot = item; slot < slots; slot += ITEMS) {
      so_far[slot] = results && first == start ? kept[slot] : nothing;
    }
    uint place = first + min(item, stop - first - 1);
    loaded_row next = row_at(codes, values, nulls, place, plan.type);
    ROLLED while (first < stop) {
      const bool live = item < stop - first;
      const uint own_place = place;
      const uint slot = next.code & ((1U << bits) - 1);
      const element own = element_in(next, plan, news);
      first += min((uint)ITEMS, stop - first);
      // The next step's loads are under way during this one.
      place = min(add_sat(first, item), stop - 1);
      next = row_at(codes, values, nulls, place, plan.type);

      if (live) {
        leaders[slot] = (uchar)item;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      local uint* mask = masks + (live ? leaders[slot] : 0);
      if (live) {
        atomic_or(mask + item / 32 * ITEMS, 1U << item % 32);
        atomic_or(mask + SUMMARY * ITEMS, 1U << item / 32);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint near = live ? mask[item / 32 * ITEMS] : 0;
      const uint words = live ? mask[SUMMARY * ITEMS] : 0;
      const bool is_last = near >> item % 32 == 1 && words >> item / 32 == 1;
      const uint earlier_words = words & ((1U << item / 32) - 1);
      uint word = item / 32;
      uint earlier = near & ((1U << item % 32) - 1);
      if (earlier == 0 && earlier_words != 0) {
        word = 31 - clz(earlier_words);
        earlier = mask[word * ITEMS];
      }
      uint link = earlier != 0 ? 32 * word + 31 - clz(earlier) : NO_LINK;
      fold all = with(link == NO_LINK ? so_far[slot] : nothing, own);
      ROLLED while (true) {
        ++round;
        chains[item] = all;
        links[item] = (ushort)link;
        if (link != NO_LINK) {
          last_busy_round = round;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (last_busy_round != round) {
          break;
        }
        if (link != NO_LINK) {
          all = joined(chains[link], all);
          link = links[link];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      if (live) {
        mask[item / 32 * ITEMS] = 0;
      }
      if (is_last) {
        mask[SUMMARY * ITEMS] = 0;
        so_far[slot] = all;
      }
      if (live && results) {
        write_running(all, own, !values, plan, results, own_place, news);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (!results) {
    ROLLED for (uint slot = item; slot < slots; slot += ITEMS) { kept[slot] = so_far[slot]; }
  }
}

#endif

// The last segment has no `totals`, and the carries of the first are zero already.
kernel void carry_folds(const global uint* restrict codes, uint segments, uint segment, uint bits,
                        uint slots, const global fold* restrict totals,
                        global fold* restrict carries) {
  const ulong slot = COPSE_ITEM;
  if (slot >= slots) {
    return;
  }
  const fold nothing = {0};
  fold carry = nothing;
  uint block = block_at(codes, 0, bits);
  for (uint next = 1; next < segments; ++next) {
    const uint before = block;
    const uint last = block_at(codes, next * segment - 1, bits);
    const fold total = totals[(next - 1) * (ulong)slots + slot];
    block = block_at(codes, next * segment, bits);
    carry = last != block ? nothing : before == block ? joined(carry, total) : total;
    carries[next * (ulong)slots + slot] = carry;
  }
}

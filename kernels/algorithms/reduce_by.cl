// Reductions by group, from integer atomics alone, so that their order does not matter.
//
// The rows are partitioned by windows of 2^shift groups, and a work-group tallies part of one
// window in local memory. A group's tally is a 32-bit `lead`, and then limbs of 32 bits that depend
// on it:
//   integer sum:         no lead; the four limbs of the exact sum, or two of one that may wrap
//   float sum:           the largest exponent; the four limbs of a fixed-point sum
//   minimum or maximum:  the high half of the best merit; its low half
// A window has only two limbs of an integer sum, as a signed number. The rare addition that wraps
// them passes the excess on to the group's tally.
#include <algorithms/operations.h>
#include <algorithms/work_group.h>

#ifdef FIXED_LEADING
#define LEADING FIXED_LEADING
#else
#define LEADING leading
#endif

// Rows that a GPU's work-item loads at once, so that they wait together.
#define AHEAD (ITEMS == 1 ? 1 : 4)
// The code for one row is long unless its type is fixed.
#ifdef FIXED_TYPE
#define ROW_UNROLL COPSE_UNROLL
#else
#define ROW_UNROLL ROLLED
#endif

#if ITEMS == 1
#define LOCAL_ADD(at, value) ((*(at) += (value)) - (value))
#define LOCAL_MAX(at, value) (*(at) = max(*(at), value))
#else
#define LOCAL_ADD atomic_add
#define LOCAL_MAX atomic_max
#endif

// The limbs that a window has for each group; with one, it takes the maximum.
COPSE_FUNCTION uint limbs_of(uint type, uint operation, uint leading) {
  return leading || operation != SUM ? 1 : is_float(type) ? 4 : 2;
}

COPSE_FUNCTION uint4 limbs_from(fixed a) { return as_uint4((ulong2)(a.low, a.high)); }

COPSE_FUNCTION fixed fixed_from(uint4 limbs) {
  return fixed_of(as_ulong2(limbs).x, as_ulong2(limbs).y);
}

// The first 32 bits of a merit are its lead.
COPSE_FUNCTION uint low_bits(uint type) { return bits_of(type) == 64 ? 32 : 0; }

COPSE_FUNCTION uint4 share_of(ulong number, uint type, uint operation, uint leading,
                              const global uint* leads, uint code) {
  if (operation == SUM && !is_float(type)) {
    return limbs_from(fixed_of(number, is_signed(type) ? (ulong)((long)number >> 63) : 0));
  }
  if (operation == SUM) {
    return leading ? (uint4)(lead_of(number, type))
                   : limbs_from(to_fixed(number, type, leads[code]));
  }
  const ulong merit = merit_of(number, type, operation);
  const uint lead = (uint)(merit >> low_bits(type));
  return leading ? lead : lead == leads[code] ? (uint)merit : 0;
}

// Each carry out of a limb is seen by the one addition that causes it. For two limbs, it gives the
// multiple of 2^64 that they, as a signed number, have not taken in.
#define DEFINE_ENTER(name, space, ADD, MAX)                                          \
  COPSE_FUNCTION int name(space uint* tally, uint stride, uint limbs, uint4 share) { \
    if (limbs == 1) {                                                                \
      if (share.x > *(volatile space uint*)tally) {                                  \
        MAX(tally, share.x);                                                         \
      }                                                                              \
      return 0;                                                                      \
    }                                                                                \
    const uint parts[4] = {share.x, share.y, share.z, share.w};                      \
    uint carry = 0;                                                                  \
    uint sign_change = 0;                                                            \
    COPSE_UNROLL for (uint limb = 0; limb < 4; ++limb) {                             \
      const uint part = parts[limb] + carry;                                         \
      if (limb < limbs && part != 0) {                                               \
        const uint old = ADD(tally + limb * stride, part);                           \
        carry = old + part < part;                                                   \
        sign_change = limb == 1 ? ((old + part) >> 31) - (old >> 31) : 0;            \
      }                                                                              \
    }                                                                                \
    return limbs == 2 ? (int)(share.z + carry + sign_change) : 0;                    \
  }
DEFINE_ENTER(enter_locally, local, LOCAL_ADD, LOCAL_MAX)
DEFINE_ENTER(enter_globally, global, atomic_add, atomic_max)

COPSE_FUNCTION void pass_on(int excess, global uint* tallies, uint code) {
  enter_globally(tallies + (ulong)code * 4, 1, 4, as_uint4((long2)(0, excess)));
}

// The first row of each window, and the end of the last. The partition saw only the `mask` of a
// window's number, so a code past the end may lie in any.
kernel void find_windows(const global uint* codes, uint count, uint shift, uint mask, uint windows,
                         global uint* starts) {
  if (COPSE_ITEM > windows) {
    return;
  }
  uint first = 0;
  for (uint end = count; first < end;) {
    const uint middle = first + (end - first) / 2;
    if ((codes[middle] >> shift & mask) < COPSE_ITEM) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  starts[COPSE_ITEM] = first;
}

// Every ITEMS-th row goes to a copy of the window, or without `slots` straight to the tallies.
APART void tally_part(const global uint* restrict codes, const global void* restrict numbers,
                      uint first, uint end, uint type, uint operation, uint leading, uint groups,
                      uint base, uint spread, local uint* copy, uint slots,
                      const global uint* restrict leads, uint exact,
                      global uint* restrict tallies) {
  const uint limbs = limbs_of(TYPE, OPERATION, LEADING);
  const uint width = limbs == 2 && exact ? 4 : limbs;
  ROLLED for (uint row = first; row < end; row += AHEAD * ITEMS) {
    uint own_codes[AHEAD];
    ulong own[AHEAD];
    COPSE_UNROLL for (uint k = 0; k < AHEAD; ++k) {
      const uint at = min(row + k * ITEMS, end - 1);
      own_codes[k] = codes ? codes[at] : 0;
      own[k] = numbers ? load_number(numbers, at, TYPE) : 1;
    }
    ROW_UNROLL for (uint k = 0; k < AHEAD; ++k) {
      const uint code = own_codes[0];
      if (row + k * ITEMS < end && code < groups) {
        const uint4 share = share_of(own[0], TYPE, OPERATION, LEADING, leads, code);
        if (slots == 0) {
          enter_globally(tallies + (ulong)code * width, 1, width, share);
        } else {
          const int excess = enter_locally(copy + ((code - base) << spread), slots, limbs, share);
          if (ITEMS != 1 && excess != 0 && exact) {
            pass_on(excess, tallies, code);
          }
        }
      }
      // Indexing by `k` would take the rows out of the registers.
      COPSE_UNROLL for (uint later = 1; later < AHEAD; ++later) {
        own_codes[later - 1] = own_codes[later];
        own[later - 1] = own[later];
      }
    }
  }
}

// The same for a sum of integers in a window that a CPU's work-item has to itself. It needs no
// atomics, and so adds both limbs at once.
APART void sum_alone(const global uint* restrict codes, const global void* restrict numbers,
                     uint first, uint end, uint type, uint groups, uint base, local uint* window,
                     uint slots, uint exact, global uint* restrict tallies) {
  ROLLED for (uint row = first; row < end; ++row) {
    const uint code = codes ? codes[row] : 0;
    if (code < groups) {
      const ulong number = numbers ? load_number(numbers, row, TYPE) : 1;
      local uint* limbs = window + (code - base);
      const long old = (long)upsample(limbs[slots], limbs[0]);
      const long sum = (long)((ulong)old + number);
      limbs[0] = (uint)sum;
      limbs[slots] = (uint)(sum >> 32);
      const int excess = (sum < old) - (is_signed(TYPE) & ((long)number < 0));
      if (exact && excess != 0) {
        pass_on(excess, tallies, code);
      }
    }
  }
}

// The rows are cut both where a window starts and after each `chunk`, and a work-group takes one
// part. With few groups, it spreads its work-items over 2^spread copies of the window.
// Null `codes` are all zero, null `numbers` all one, and without `starts` there is one window.
// A tally of integers has four limbs if it is `exact`.
GROUP_KERNEL tally_rows(const global uint* restrict codes, const global void* restrict numbers,
                        uint count, uint type, uint operation, uint leading, uint groups,
                        const global uint* restrict starts, uint windows, uint chunk, uint shift,
                        uint spread, local uint* window, const global uint* restrict leads,
                        uint exact, global uint* restrict tallies) {
  const uint item = get_local_id(0);
  const uint part = get_group_id(0);
  uint number = 0;
  ROLLED for (uint left = windows; left > 1; left -= left / 2) {
    const uint other = number + left / 2;
    number = other + starts[other] / chunk <= part ? other : number;
  }
  const uint first = max((part - number) * chunk, starts ? starts[number] : 0);
  const uint end = min((part - number + 1) * chunk, starts ? starts[number + 1] : count);
  const uint limbs = limbs_of(TYPE, OPERATION, LEADING);
  const uint width = limbs == 2 && exact ? 4 : limbs;
  const uint base = number << shift;
  // A few rows do not pay for clearing a window.
  const uint slots = sub_sat(end, first) < (1U << shift) / 8 ? 0 : 1U << (shift + spread);
  for (uint i = item; i < slots * limbs; i += ITEMS) {
    window[i] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (ITEMS == 1 && limbs == 2 && slots != 0) {
    sum_alone(codes, numbers, first, end, type, groups, base, window, slots, exact, tallies);
  } else {
    tally_part(codes, numbers, first + item, end, type, operation, leading, groups, base, spread,
               window + (item & ((1U << spread) - 1)), slots, leads, exact, tallies);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A group's copies are combined first, since all work-groups contend for its one tally.
  ROLLED for (uint group = item; group < slots >> spread; group += ITEMS) {
    uint4 total = 0;
    ROLLED for (uint copy = 0; copy < 1U << spread; ++copy) {
      // Neighbours start in different banks.
      const uint slot = group << spread | ((copy + item) & ((1U << spread) - 1));
      const uint second = limbs > 1 ? window[slots + slot] : 0;
      const uint sign = limbs == 2 ? 0 - (second >> 31) : 0;
      const uint4 share = (uint4)(window[slot], second, limbs > 2 ? window[2 * slots + slot] : sign,
                                  limbs > 2 ? window[3 * slots + slot] : sign);
      total = limbs == 1
                  ? max(total, share)
                  : limbs_from(copse_minus_128(fixed_from(total), negated(fixed_from(share))));
    }
    if (any(total != 0)) {
      enter_globally(tallies + (ulong)(base + group) * width, 1, width, total);
    }
  }
}

// Adapts the limbs from earlier rows to the leads that later ones have raised.
kernel void follow_leads(const global uint* old_leads, const global uint* leads, uint groups,
                         uint type, uint operation, global uint* limbs) {
  const ulong i = COPSE_ITEM;
  if (i >= groups || old_leads[i] == leads[i]) {
    return;
  }
  if (OPERATION == SUM) {
    vstore4(limbs_from(rescaled(fixed_from(vload4(i, limbs)), TYPE, old_leads[i], leads[i])), i,
            limbs);
  } else {
    limbs[i] = 0;
  }
}

// Tells whether it fits: a signed total may be no less than `least`.
COPSE_FUNCTION bool add_exactly(fixed sum, uint type, long least, ulong* total) {
  const ulong high = is_signed(type) ? (ulong)((long)*total >> 63) : 0;
  sum = copse_minus_128(sum, negated(fixed_of(*total, high)));
  *total = sum.low;
  return is_signed(type) ? (long)sum.high == (long)sum.low >> 63 && (long)sum.low >= least
                         : sum.high == 0;
}

APART void finish_tally(ulong i, const global uint* leads, const global uint* limbs,
                        const global ulong* counts, const global uint* seen, uint type,
                        uint operation, ulong known, long least, global void* totals,
                        global uchar* empty, global uint* overflow) {
  const uint result = counts && !is_float(type) ? COPSE_F64 : result_type(type, operation);
  ulong total = i < known ? load_number(totals, i, result) : 0;
  if (operation != SUM) {
    const ulong merit = (ulong)leads[i] << low_bits(type) | (limbs ? limbs[i] : 0);
    const ulong best = max(merit, i < known ? merit_of(total, type, operation) : 0);
    total = number_with(best, type, operation);
    if (empty) {
      empty[i] = seen[i] == 0;
      total = seen[i] == 0 ? 0 : total;
    }
  } else if (counts && counts[i] == 0) {
    total = nan_of(result);
  } else if (is_float(result)) {
    fixed sum = fixed_from(((const global uint4*)limbs)[i]);
    uint lead = leads ? leads[i] : WHOLE_LEAD;
    if (counts && !is_boundless(lead, result)) {
      sum = divided(sum, counts[i], &lead);
    }
    const ulong rounded = from_fixed(sum, result, lead);
    total = i < known ? sum_of(total, rounded, result) : rounded;
  } else if (!add_exactly(fixed_from(((const global uint4*)limbs)[i]), type, least, &total)) {
    atomic_max(overflow, 1);
  }
  store_number(totals, i, result, total);
}

// Combines each result with its total, of which only the first `known` have a value so far. With
// `counts`, it writes means. With `empty`, it flags there the groups whose `seen` is zero.
kernel void finish_tallies(const global uint* leads, const global uint* limbs,
                           const global ulong* counts, const global uint* seen, uint groups,
                           uint type, uint operation, ulong known, long least, global void* totals,
                           global uchar* empty, global uint* overflow) {
  if (COPSE_ITEM < groups) {
    finish_tally(COPSE_ITEM, leads, limbs, counts, seen, type, operation, known, least, totals,
                 empty, overflow);
  }
}

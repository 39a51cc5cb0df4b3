// Reductions by group, from integer atomics alone, so that their order does not matter.
//
// The rows are partitioned by windows of 2^shift groups, and a work-group tallies part of one
// window in local memory. A group's tally is a 32-bit `lead`, and then limbs of 32 bits that depend
// on it:
//   integer sum:         no lead; the sum's two limbs
//   float sum:           the largest exponent; the four limbs of a fixed-point sum
//   minimum or maximum:  the high half of the best merit; its low half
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

// The limbs that a step writes for each group; with one, it takes the maximum.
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
    return limbs_from(fixed_of(number, 0));
  }
  if (operation == SUM) {
    return leading ? (uint4)(lead_of(number, type))
                   : limbs_from(to_fixed(number, type, leads[code]));
  }
  const ulong merit = merit_of(number, type, operation);
  const uint lead = (uint)(merit >> low_bits(type));
  return leading ? lead : lead == leads[code] ? (uint)merit : 0;
}

// Each carry out of a limb is seen by the one addition that causes it.
#define DEFINE_ENTER(name, space, ADD, MAX)                                           \
  COPSE_FUNCTION void name(space uint* tally, uint stride, uint limbs, uint4 share) { \
    if (limbs == 1) {                                                                 \
      if (share.x > *(volatile space uint*)tally) {                                   \
        MAX(tally, share.x);                                                          \
      }                                                                               \
      return;                                                                         \
    }                                                                                 \
    const uint parts[4] = {share.x, share.y, share.z, share.w};                       \
    uint carry = 0;                                                                   \
    COPSE_UNROLL for (uint limb = 0; limb < 4; ++limb) {                              \
      const uint part = parts[limb] + carry;                                          \
      if (limb < limbs && part != 0) {                                                \
        carry = ADD(tally + limb * stride, part) + part < part;                       \
      }                                                                               \
    }                                                                                 \
  }
DEFINE_ENTER(enter_locally, local, LOCAL_ADD, LOCAL_MAX)
DEFINE_ENTER(enter_globally, global, atomic_add, atomic_max)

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
                      const global uint* restrict leads, global uint* restrict tallies) {
  const uint limbs = limbs_of(TYPE, OPERATION, LEADING);
  ROLLED for (uint row = first; row < end; row += AHEAD * ITEMS) {
    uint own_codes[AHEAD];
    ulong own[AHEAD];
    COPSE_UNROLL for (uint k = 0; k < AHEAD; ++k) {
      const uint at = min(row + k * ITEMS, end - 1);
      own_codes[k] = codes[at];
      own[k] = numbers ? load_number(numbers, at, TYPE) : 1;
    }
    ROW_UNROLL for (uint k = 0; k < AHEAD; ++k) {
      const uint code = own_codes[0];
      if (row + k * ITEMS < end && code < groups) {
        const uint4 share = share_of(own[0], TYPE, OPERATION, LEADING, leads, code);
        if (slots == 0) {
          enter_globally(tallies + (ulong)code * limbs, 1, limbs, share);
        } else {
          enter_locally(copy + ((code - base) << spread), slots, limbs, share);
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

// The rows are cut both where a window starts and after each `chunk`, and a work-group takes one
// part. With few groups, it spreads its work-items over 2^spread copies of the window.
// Null `numbers` are all one, and without `starts` there is one window.
GROUP_KERNEL tally_rows(const global uint* restrict codes, const global void* restrict numbers,
                        uint count, uint type, uint operation, uint leading, uint groups,
                        const global uint* restrict starts, uint windows, uint chunk, uint shift,
                        uint spread, local uint* window, const global uint* restrict leads,
                        global uint* restrict tallies) {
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
  const uint base = number << shift;
  // A few rows do not pay for clearing a window.
  const uint slots = sub_sat(end, first) < (1U << shift) / 8 ? 0 : 1U << (shift + spread);
  for (uint i = item; i < slots * limbs; i += ITEMS) {
    window[i] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  tally_part(codes, numbers, first + item, end, type, operation, leading, groups, base, spread,
             window + (item & ((1U << spread) - 1)), slots, leads, tallies);
  barrier(CLK_LOCAL_MEM_FENCE);

  ROLLED for (uint slot = item; slot < slots; slot += ITEMS) {
    const uint4 share =
        (uint4)(window[slot], limbs > 1 ? window[slots + slot] : 0,
                limbs > 2 ? window[2 * slots + slot] : 0, limbs > 2 ? window[3 * slots + slot] : 0);
    if (any(share != 0)) {
      enter_globally(tallies + (ulong)(base + (slot >> spread)) * limbs, 1, limbs, share);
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

APART void finish_tally(ulong i, const global uint* leads, const global uint* limbs, uint type,
                        uint operation, ulong known, global void* totals) {
  const ulong total = i < known ? load_number(totals, i, TYPE) : 0;
  if (OPERATION == SUM) {
    const ulong sum = from_fixed(fixed_from(((const global uint4*)limbs)[i]), TYPE, leads[i]);
    store_number(totals, i, TYPE, i < known ? sum_of(total, sum, TYPE) : sum);
    return;
  }
  const ulong merit = (ulong)leads[i] << low_bits(TYPE) | (limbs ? limbs[i] : 0);
  const ulong best = max(merit, i < known ? merit_of(total, TYPE, OPERATION) : 0);
  store_number(totals, i, TYPE, number_with(best, TYPE, OPERATION));
}

// Combines each result with its total, of which only the first `known` have a value so far.
kernel void finish_tallies(const global uint* leads, const global uint* limbs, uint groups,
                           uint type, uint operation, ulong known, global void* totals) {
  if (COPSE_ITEM < groups) {
    finish_tally(COPSE_ITEM, leads, limbs, type, operation, known, totals);
  }
}

// Adds rows to the tallies of their groups.
//
// A work-group keeps a window of tallies in local memory, and passes them on at its end. With few
// groups, it spreads its work-items over several copies of the window. With more groups than the
// window has slots, the window is a cache: a frequent group is likely to get a slot, so the
// work-items do not queue up for its one tally in global memory.
#include <algorithms/tallies.h>
#include <launch/work_group.h>

// As in group_tally.cpp.
typedef struct {
  // Where the rows start in each column.
  ulong first_code;
  ulong first_number;
  ulong first_other;
  ulong first_null;
  // Without numbers, a sum is of ones, and a minimum or maximum of the rows counted from here.
  uint first_row;
  uint count;
  uint groups;
  uint type;
  uint other_type;
  uint operation;
  // The limb of the merit that this pass is for.
  uint part;
  // The limbs of a slot, which no work-group can overflow; and those of a tally.
  uint limbs;
  uint width;
  // The rows of a work-group.
  uint chunk;
  // The window has 2^shift slots, in 2^spread copies.
  uint shift;
  uint spread;
  // Unless they are zero, the leads that all groups have.
  uint lead;
  uint other_lead;
  // Whether the tallies are new, and this is the one work-group.
  uint clears;
} tally_plan;

typedef struct {
  // Null if all rows are of the one group.
  const global uint* codes;
  const global void* numbers;
  const global void* others;
  const global uchar* nulls;
  const global uint* leads;
  const global uint* other_leads;
  global uint* tallies;
} tally_memory;

typedef struct {
  uint code;
  fixed number;
  fixed other;
} tallied_row;

// A null has no group.
INLINED tallied_row row_at(tally_plan plan, tally_memory at, uint i) {
  tallied_row own = {at.codes ? at.codes[plan.first_code + i] : 0,
                     fixed_of(keeps_best(plan.operation) ? plan.first_row + i : 1, 0),
                     fixed_of(0, 0)};
  if (at.nulls && at.nulls[plan.first_null + i] != 0) {
    own.code = UINT_MAX;
  }
  if (plan.operation != COUNT && at.numbers) {
    own.number = load_element(at.numbers, plan.first_number + i, plan.type);
  }
#ifdef PRODUCTS
  own.other = load_element(at.others, plan.first_other + i, plan.other_type);
#endif
  return own;
}

INLINED long_number exactly(fixed number, uint type, uint lead, const global uint* leads,
                            uint code) {
  return lengthened(is_float(type) ? to_fixed(number.low, type, lead != 0 ? lead : leads[code])
                                   : number);
}

INLINED long_number share_of(tally_plan plan, tally_memory at, tallied_row own) {
#ifdef PRODUCTS
  return long_product(
      exactly(own.number, plan.type, plan.lead, at.leads, own.code),
      exactly(own.other, plan.other_type, plan.other_lead, at.other_leads, own.code));
#else
  if (!keeps_best(plan.operation)) {
    return exactly(own.number, plan.type, plan.lead, at.leads, own.code);
  }
  if (plan.operation == LEAD) {
    return lengthened(fixed_of(lead_of(own.number.low, plan.type), 0));
  }
  // Only rows that have their group's best limbs so far take part.
  const fixed merit = wide_merit_of(own.number, plan.type, plan.operation);
  bool level = true;
  ROLLED for (uint limb = 0; plan.width > 1 && limb < plan.part; ++limb) {
    level &= limb_of_merit(merit, limb) == at.tallies[(ulong)own.code * plan.width + limb];
  }
  return lengthened(fixed_of(level ? limb_of_merit(merit, plan.part) : 0, 0));
#endif
}

// Each carry out of a limb is seen by the one addition that causes it.
#define DEFINE_ADD(name, space, limb_type, ADD)                                           \
  INLINED void name(space limb_type* tally, uint stride, uint limbs, long_number share) { \
    const uint per_word = sizeof(ulong) / sizeof(limb_type);                              \
    limb_type carry = 0;                                                                  \
    COPSE_UNROLL for (uint limb = 0; limb < per_word * WORDS; ++limb) {                   \
      const limb_type part =                                                              \
          (limb_type)(share.words[limb / per_word] >> limb % per_word * 32) + carry;      \
      if (limb < limbs && part != 0) {                                                    \
        carry = ADD(tally + limb * stride, part) + part < part;                           \
      }                                                                                   \
    }                                                                                     \
  }

// The last addition need not wait for its answer, so fewer and wider ones are quicker.
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef ulong global_limb;
DEFINE_ADD(add_globally, global, ulong, atom_add)
#else
typedef uint global_limb;
DEFINE_ADD(add_globally, global, uint, atomic_add)
#endif

#define ENTER(space, tally, operation, share, addition)             \
  if (operation == COUNT) {                                         \
    atomic_add(tally, (uint)share.words[0]);                        \
  } else if (!keeps_best(operation)) {                              \
    addition;                                                       \
  } else if ((uint)share.words[0] > *(volatile space uint*)tally) { \
    atomic_max(tally, (uint)share.words[0]);                        \
  }

APART void pass_on(global uint* tallies, uint code, uint width, uint part, uint operation,
                   long_number share) {
  global uint* tally = tallies + (ulong)code * width + part;
  ENTER(global, tally, operation, share,
        add_globally((global global_limb*)tally, 1, width * 4 / sizeof(global_limb), share))
}

#if ITEMS == 1

// The work-item has the window to itself. A slot is whole words, which need no atomics.
APART void empty_slot(local ulong* slot, uint words, uint code, uint width, uint part,
                      uint operation, global uint* tallies) {
  long_number total;
  EACH_WORD(k) { total.words[k] = k < words ? slot[k] : sign_of(slot[words - 1]); }
  EACH_WORD(k) {
    if (k < words) {
      slot[k] = 0;
    }
  }
  pass_on(tallies, code, width, part, operation, total);
}

INLINED void tally_alone(tally_plan plan, tally_memory at, uint first, uint end,
                         local ulong* window, local uint* holders) {
  const uint words = (plan.limbs + 1) / 2;
  ROLLED for (uint position = first; position < end; ++position) {
    const tallied_row own = row_at(plan, at, position);
    if (own.code >= plan.groups) {
      continue;
    }
    const uint place = own.code & ((1U << plan.shift) - 1);
    local ulong* slot = window + place * words;
    if (holders[place] != own.code + 1) {
      if (holders[place] != 0) {
        empty_slot(slot, words, holders[place] - 1, plan.width, plan.part, plan.operation,
                   at.tallies);
      }
      holders[place] = own.code + 1;
    }
    const long_number share = share_of(plan, at, own);
    if (keeps_best(plan.operation)) {
      slot[0] = max(slot[0], share.words[0]);
      continue;
    }
    long_number sum;
    EACH_WORD(k) { sum.words[k] = k < words ? slot[k] : 0; }
    sum = long_sum(sum, share);
    EACH_WORD(k) {
      if (k < words) {
        slot[k] = sum.words[k];
      }
    }
  }
}

// A CPU builds one program for all types, so the common cases get copies of the loop in it.
#define IN_THE_CASE(own_operation, own_type, own_limbs)                                          \
  if (plan.operation == own_operation && plan.type == own_type && plan.other_type == own_type) { \
    plan.operation = own_operation;                                                              \
    plan.type = own_type;                                                                        \
    plan.other_type = own_type;                                                                  \
    plan.limbs = own_limbs;                                                                      \
    tally_alone(plan, at, first, end, window, holders);                                          \
  } else

APART void tally_chunk(tally_plan plan, tally_memory at, uint first, uint end, uint item,
                       local uint* limbs, local uint* holders) {
  local ulong* window = (local ulong*)limbs;
#ifdef PRODUCTS
  plan.operation = PRODUCT;
  IN_THE_CASE(PRODUCT, COPSE_I32, 3)
  IN_THE_CASE(PRODUCT, COPSE_F64, 8)
#else
  IN_THE_CASE(COUNT, COPSE_U32, 1)
  IN_THE_CASE(SUM, COPSE_I32, 2)
  IN_THE_CASE(SUM, COPSE_I64, 3)
  IN_THE_CASE(MINIMUM, COPSE_I32, 1)
  IN_THE_CASE(MAXIMUM, COPSE_I32, 1)
  IN_THE_CASE(LEAD, COPSE_F64, 1)
  IN_THE_CASE(SUM, COPSE_F64, 4)
#endif
  tally_alone(plan, at, first, end, window, holders);

  const uint words = (plan.limbs + 1) / 2;
  ROLLED for (uint place = 0; place < 1U << plan.shift; ++place) {
    if (holders[place] != 0) {
      empty_slot(window + place * words, words, holders[place] - 1, plan.width, plan.part,
                 plan.operation, at.tallies);
    }
  }
}

#else

// Rows that a work-item loads at once, so that they wait together. The code for a row is long
// unless its type is fixed.
#ifdef FIXED_TYPE
#define AHEAD 4
#else
#define AHEAD 1
#endif

DEFINE_ADD(add_locally, local, uint, atomic_add)

// The first group to ask for a slot keeps it.
INLINED bool holds(local uint* holder, uint code) {
  uint held = *(volatile local uint*)holder;
  held = held != 0 ? held : atomic_cmpxchg(holder, 0, code + 1);
  return held == 0 || held == code + 1;
}

// Limb k of all slots comes before limb k + 1 of any.
INLINED long_number load_slot(const local uint* slot, uint stride, uint limbs, bool is_signed_sum) {
  const uint sign = is_signed_sum ? 0 - (slot[(limbs - 1) * stride] >> 31) : 0;
  long_number all;
  EACH_WORD(k) {
    all.words[k] = upsample(2 * k + 1 < limbs ? slot[(2 * k + 1) * stride] : sign,
                            2 * k < limbs ? slot[2 * k * stride] : sign);
  }
  return all;
}

INLINED void tally_chunk(tally_plan plan, tally_memory at, uint first, uint end, uint item,
                         local uint* window, local uint* holders) {
  const uint places = 1U << plan.shift;
  const uint copies = 1U << plan.spread;
  const uint slots = places * copies;
  const bool is_cache = plan.groups > places;
  ROLLED for (uint position = first + item; position < end; position += AHEAD * ITEMS) {
    tallied_row rows[AHEAD];
    COPSE_UNROLL for (uint k = 0; k < AHEAD; ++k) {
      rows[k] = row_at(plan, at, min(position + k * ITEMS, end - 1));
    }
    long_number shares[AHEAD];
    COPSE_UNROLL for (uint k = 0; k < AHEAD; ++k) {
      tallied_row own = rows[k];
      own.code = min(own.code, plan.groups - 1);
      shares[k] = share_of(plan, at, own);
    }
    COPSE_UNROLL for (uint k = 0; k < AHEAD; ++k) {
      const uint code = rows[k].code;
      const uint place = code & (places - 1);
      if (position + k * ITEMS >= end || code >= plan.groups) {
        continue;
      }
      if (!is_cache || holds(holders + place, code)) {
        local uint* slot = window + (place << plan.spread | (item & (copies - 1)));
        ENTER(local, slot, plan.operation, shares[k],
              add_locally(slot, slots, plan.limbs, shares[k]))
      } else {
        pass_on(at.tallies, code, plan.width, plan.part, plan.operation, shares[k]);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A group's copies are combined first, since all work-groups contend for its one tally.
  ROLLED for (uint place = item; place < places; place += ITEMS) {
    long_number total = lengthened(fixed_of(0, 0));
    ROLLED for (uint copy = 0; copy < copies; ++copy) {
      // Neighbours start in different banks.
      const long_number share =
          load_slot(window + (place << plan.spread | ((copy + item) & (copies - 1))), slots,
                    plan.limbs, plan.limbs > 1);
      total = keeps_best(plan.operation) && share.words[0] < total.words[0] ? total
              : keeps_best(plan.operation) ? share
                                           : long_sum(total, share);
    }
    const uint code = is_cache ? holders[place] - 1 : place;
    if (code < plan.groups) {
      pass_on(at.tallies, code, plan.width, plan.part, plan.operation, total);
    }
  }
}

#endif

// `holders` has for each slot of a cache its group's code and one, or zero.
GROUP_KERNEL tally_rows(tally_plan plan, const global uint* codes, const global void* numbers,
                        const global void* others, const global uchar* nulls,
                        const global uint* leads, const global uint* other_leads,
                        local ulong* window, uint window_words, local uint* holders,
                        uint holder_count, global uint* tallies) {
#ifdef FIXED_TYPE
  plan.type = FIXED_TYPE;
  plan.other_type = FIXED_OTHER_TYPE;
  plan.operation = FIXED_OPERATION;
  plan.limbs = FIXED_LIMBS;
  plan.width = FIXED_WIDTH;
#endif
  const uint item = get_local_id(0);
  ROLLED for (uint i = item; i < window_words; i += ITEMS) { window[i] = 0; }
  ROLLED for (uint i = item; i < holder_count; i += ITEMS) { holders[i] = 0; }
  ROLLED for (uint i = item; plan.clears && i < plan.groups * plan.width; i += ITEMS) {
    tallies[i] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  const tally_memory at = {codes, numbers, others, nulls, leads, other_leads, tallies};
  const uint first = get_group_id(0) * plan.chunk;
  tally_chunk(plan, at, first, min(first + plan.chunk, plan.count), item, (local uint*)window,
              holders);
}

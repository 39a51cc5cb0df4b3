// Numbers a key of few rows in one work-group, with a launch for each column. After each, a row has
// a leader: the first row that agrees with it in the columns so far, or `npos` if it is skipped.
// The rows that are asked for get a leader among the others likewise.
#include <column/number_place.h>
#include <column/numbers.h>
#include <column/text.h>
#include <copse/query.h>
#include <launch/work_group.h>

// As in few_keys.cpp.
typedef struct {
  // A type is zero for strings, and for the second half of what is no pair.
  number_place halves[2];
  uint counts[2];
  uint slots;
  uint nulls_equal;
  uint is_first;
  uint is_last;
} few_plan;

// All but `elements` may be null.
#define SIDE(name)                                                     \
  const global void *name##_elements, const global ulong *name##_text, \
      const global uchar *name##_nulls, global uint *name##_leaders
#define ALL_OF(name) name##_elements, name##_text, name##_nulls, name##_leaders

// A number's halves, or a string's length and start; and the row's leader so far.
typedef struct {
  ulong halves[2];
  uint leader;
  bool null;
} cell;

COPSE_FUNCTION cell cell_at(SIDE(own), uint row, const few_plan* plan) {
  cell found = {{0, 0}, plan->is_first ? 0 : own_leaders[row], own_nulls && own_nulls[row] != 0};
  if (found.null) {
    return found;
  }
  if (plan->halves[0].type == 0) {
    found.halves[1] = ((const global ulong*)own_elements)[row];
    found.halves[0] = ((const global ulong*)own_elements)[row + 1] - found.halves[1];
  }
  COPSE_UNROLL for (uint k = 0; k < 2; ++k) {
    const number_place from = plan->halves[k];
    if (from.type != 0) {
      const ulong number = load_number(own_elements, row * from.step + from.first, from.type);
      found.halves[k] = is_float(from.type) ? copse_encode_half(number, from.type) : number;
    }
  }
  return found;
}

// The slot of a row's key, which it enters if it is one of the table's own; or else `npos`.
APART uint slot_for(SIDE(own), SIDE(given), const global uchar* missed, uint row, bool enters,
                    const few_plan* plan, volatile local uint* slots) {
  const cell key = cell_at(ALL_OF(given), row, plan);
  if (key.leader == COPSE_NPOS || (key.null ? !plan->nulls_equal : missed && missed[row] != 0)) {
    return COPSE_NPOS;
  }
  const bool is_text = plan->halves[0].type == 0;
  const ulong length = is_text ? key.halves[0] : 0;
  ulong hash =
      copse_mix(key.halves[0] + key.leader * 0x9E3779B97F4A7C15UL) + (is_text ? 0 : key.halves[1]);
  ROLLED for (ulong done = 0; done < length; done += 8) {
    hash = copse_mix(hash) + bytes_at(given_text, key.halves[1] + done, length - done);
  }
  ROLLED for (uint slot = (uint)copse_mix(hash);; ++slot) {
    slot &= plan->slots - 1;
    const uint held = enters ? atomic_cmpxchg(slots + slot, COPSE_NPOS, row) : slots[slot];
    if (held == COPSE_NPOS) {
      return enters ? slot : COPSE_NPOS;
    }
    const cell other = cell_at(ALL_OF(own), held, plan);
    if (other.leader == key.leader && other.null == key.null && other.halves[0] == key.halves[0] &&
        (is_text
             ? common_length(own_text, other.halves[1], given_text, key.halves[1], length) == length
             : other.halves[1] == key.halves[1])) {
      if (enters && row < held) {
        atomic_min(slots + slot, row);
      }
      return slot;
    }
  }
}

#define EACH_ROW(count) ROLLED for (uint row = item; row < (count); row += ITEMS)

// The last launch turns the leaders into codes, and writes each code's first row; and as `totals`,
// how many rows that were asked for have a code, and how many codes there are. `places` has room
// for the rows of both sides.
GROUP_KERNEL number_few(SIDE(own), SIDE(asked), const global uchar* missed, few_plan plan,
                        local uint* slots, global uint* places, global uint* firsts,
                        global uint* totals) {
  local sum_space space;
  local uint matched;
  const uint item = get_local_id(0);
  const uint count = plan.counts[0];
  const uint both = count + plan.counts[1];
  EACH_ROW(plan.slots) { slots[row] = COPSE_NPOS; }
  ROLLED for (uint side = 0; side < 2; ++side) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool enters = side == 0;
    EACH_ROW(enters ? count : both - count) {
      places[side * count + row] = slot_for(
          ALL_OF(own), enters ? own_elements : asked_elements, enters ? own_text : asked_text,
          enters ? own_nulls : asked_nulls, enters ? own_leaders : asked_leaders,
          enters ? 0 : missed, row, enters, &plan, slots);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  // Each work-item counts the leaders in a share of the rows, and gives their slots the codes.
  const uint share = plan.is_last ? (count + ITEMS - 1) / ITEMS : 0;
  const uint end = min(count, (item + 1) * share);
  uint leading = 0;
  ROLLED for (uint row = item * share; row < end; ++row) {
    const bool leads = places[row] != COPSE_NPOS && slots[places[row]] == row;
    own_leaders[row] = leads;
    leading += leads;
  }
  uint code = (uint)sum_before(&space, leading);
  ROLLED for (uint row = item * share; row < end; ++row) {
    if (own_leaders[row] != 0) {
      firsts[code] = row;
      slots[places[row]] = code++;
    }
  }
  if (item == ITEMS - 1) {
    totals[1] = code;
    matched = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint found = 0;
  EACH_ROW(both) {
    const uint place = places[row];
    *(row < count ? own_leaders + row : asked_leaders + (row - count)) =
        place == COPSE_NPOS ? COPSE_NPOS : slots[place];
    found += row >= count && place != COPSE_NPOS;
  }
  atomic_add(&matched, found);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    totals[0] = matched;
  }
}

// A dictionary's table: 32-bit slots, probed in order. A slot has a key's number in the bits of
// `mask`, and part of its hash in the rest. Keys are compared where they lie, so they may have any
// width: they are words of COPSE_BITS, or if that is 0, strings of bytes.
//
// A number below `size` is a code. During an insert, `size + i` stands for row i of the batch, and
// the least row with each key wins its slot. The winners then get the next codes in order.
#include <index/dictionary/keys.h>
#include <launch/work_group.h>

// A table of so many stays near a core, with its keys.
#define CACHED_SLOTS 16384

// Keys that a work-item of `sketch` loads at once, so that they wait together. A string is several
// loads by itself.
#define ABREAST (COPSE_BITS == 0 ? 1 : 4)

APART void sketch_keys(KEYS(batch), ulong start, ulong end, volatile local uint* own) {
  ROLLED for (ulong i = start; i < end; i += ABREAST * ITEMS) {
    ulong hashes[ABREAST];
    COPSE_UNROLL for (uint k = 0; k < ABREAST; ++k) {
      hashes[k] = i + k * ITEMS < end ? hash_of(KEY(batch, i + k * ITEMS)) : 0;
    }
    COPSE_UNROLL for (uint k = 0; k < ABREAST; ++k) {
      const uint rank = i + k * ITEMS < end ? clz((uint)(hashes[k] >> 32)) + 1 : 0;
      volatile local uint* at = own + (uint)hashes[k] % REGISTERS;
      if (rank > *at) {
        atomic_max(at, rank);
      }
    }
  }
}

// Flajolet's HyperLogLog: for each of REGISTERS shares of the hashes, the most leading zeros.
GROUP_KERNEL sketch(KEYS(batch), ulong first, ulong count, ulong per_group, local uint* own,
                    global uint* registers) {
  const uint item = get_local_id(0);
  ROLLED for (uint i = item; i < REGISTERS; i += ITEMS) { own[i] = 0; }
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong start = first + get_group_id(0) * per_group;
  sketch_keys(ALL_OF(batch), start + item, min(start + per_group, count), own);
  barrier(CLK_LOCAL_MEM_FENCE);
  ROLLED for (uint i = item; i < REGISTERS; i += ITEMS) {
    if (own[i] > ((volatile global uint*)registers)[i]) {
      atomic_max(registers + i, own[i]);
    }
  }
}

// How many a work-item takes.
COPSE_FUNCTION uint rows_from(ulong first, ulong count) {
  return SHARE == 1 ? 1 : (uint)min(count - first, (ulong)SHARE);
}

// Where a search starts: at its home, or past slots of other keys.
typedef struct {
  uint tag;
  uint slot;
} probe;

#if SHARE > 1
// Passes up to three slots with other tags, without a branch for a CPU to mispredict.
COPSE_FUNCTION uint past_others(const global uint* slots, table_shape shape, probe at) {
  const uint home = min(at.slot, shape.capacity - 3);
  uint other = home == at.slot;
  COPSE_UNROLL for (uint k = 0; k < 3; ++k) {
    const uint held = slots[home + k];
    other &= (held != EMPTY) & ((held ^ at.tag) > shape.mask);
    at.slot += other;
  }
  return at.slot == shape.capacity ? 0 : at.slot;
}
#endif

// The probes of `rows` keys from `first` on. A CPU overlaps cache misses only within a short
// stretch of code, so it also asks for all their slots, and then for the keys that those stand for.
APART void look_ahead(const global uint* slots, table_shape shape, KEYS(kept), KEYS(batch),
                      ulong first, uint rows, private probe* probes) {
  for (uint k = 0; k < rows; ++k) {
    const ulong hash = hash_of(KEY(batch, first + k));
    probes[k].tag = copse_slot_tag(hash, shape);
    probes[k].slot = copse_home_slot(hash, shape);
  }
#if SHARE > 1
  if (shape.capacity <= CACHED_SLOTS) {
    return;
  }
  for (uint k = 0; k < rows; ++k) {
    request_line(slots + probes[k].slot);
    request_line(slots + probes[k].slot + 3);
  }
  uint numbers[SHARE];
  for (uint k = 0; k < rows; ++k) {
    probes[k].slot = past_others(slots, shape, probes[k]);
    const uint held = slots[probes[k].slot];
    numbers[k] = held == EMPTY ? shape.size + (uint)first : held & shape.mask;
    request_line(NUMBERED(entry_at, numbers[k]));
  }
#if COPSE_BITS == 0
  for (uint k = 0; k < rows; ++k) {
    NUMBERED(request_head, numbers[k]);
  }
#endif
#endif
}

INLINED uint code_of(const global uint* restrict slots, table_shape shape, KEYS(kept), any_key key,
                     probe start) {
  COPSE_RETURN_CODE(slots, shape, start.tag, start.slot, same(KEY(kept, candidate), key));
}

APART void find_share(const global uint* restrict slots, table_shape shape, KEYS(kept), KEYS(batch),
                      ulong first, ulong count, global uint* restrict codes) {
  const uint rows = rows_from(first, count);
  probe probes[SHARE];
  look_ahead(slots, shape, ALL_OF(kept), ALL_OF(batch), first, rows, probes);
  for (uint k = 0; k < rows; ++k) {
    codes[first + k] = code_of(slots, shape, ALL_OF(kept), KEY(batch, first + k), probes[k]);
  }
}

kernel void find_codes(const global uint* restrict slots, table_shape shape, KEYS(kept),
                       KEYS(batch), ulong count, global uint* restrict codes) {
  if (COPSE_ITEM * SHARE < count) {
    find_share(slots, shape, ALL_OF(kept), ALL_OF(batch), COPSE_ITEM * SHARE, count, codes);
  }
}

// A look at a slot may be stale, since it comes from the nearest cache: then it shows no claim or a
// later row's, and an atomic finds that out. Fresh looks at a small table would queue.
INLINED void claim_slot(global uint* slots, table_shape shape, KEYS(kept), KEYS(batch), ulong i,
                        probe start, uint most_probes, volatile global uint* crowded,
                        global uint* restrict codes, global uchar* flags) {
  const any_key key = KEY(batch, i);
  const uint claim = start.tag | (shape.size + (uint)i);
  uint slot = start.slot;
  uint held = EMPTY;
  for (uint probes = 1;; slot = copse_next_slot(slot, shape), ++probes) {
    for (;; slot = copse_next_slot(slot, shape), ++probes) {
      held = slots[slot];
      held = held == EMPTY ? atomic_cmpxchg(slots + slot, EMPTY, claim) : held;
      if (held == EMPTY || (held ^ claim) <= shape.mask || probes % 64 == 0) {
        break;
      }
    }
    const uint number = held & shape.mask;
    if (held == EMPTY || ((held ^ claim) <= shape.mask && same(NUMBERED(key_at, number), key))) {
      break;
    }
    if (probes % 64 == 0 && (probes > most_probes || *crowded != 0)) {
      atomic_or(crowded, 1);
      return;
    }
  }
  if (held != EMPTY && (held & shape.mask) < shape.size) {
    codes[i] = held & shape.mask;
    flags[i] = KNOWN;
    return;
  }
  codes[i] = slot;
  if (held != EMPTY) {
    const uint loser = held < claim ? claim : max(atomic_min(slots + slot, claim), claim);
    flags[(loser & shape.mask) - shape.size] = 0;
  }
}

APART void claim_share(global uint* slots, table_shape shape, KEYS(kept), KEYS(batch), ulong first,
                       ulong count, uint most_probes, volatile global uint* crowded,
                       global uint* restrict codes, global uchar* flags) {
  const uint rows = rows_from(first, count);
  probe probes[SHARE];
  look_ahead(slots, shape, ALL_OF(kept), ALL_OF(batch), first, rows, probes);
  // On a CPU, a short loop settles the rows whose first slot has their code, and marks the rest.
  ulong open = 0;
  for (uint k = 0; k < rows; ++k) {
    const uint code = SHARE == 1 ? EMPTY : slots[probes[k].slot] ^ probes[k].tag;
    if (code < shape.size && same(KEY(kept, code), KEY(batch, first + k))) {
      codes[first + k] = code;
      flags[first + k] = KNOWN;
    } else {
      open |= 1UL << k;
    }
  }
  for (; open != 0; open &= open - 1) {
    const uint k = SHARE == 1 ? 0 : (uint)popcount(~open & (open - 1));
    claim_slot(slots, shape, ALL_OF(kept), ALL_OF(batch), first + k, probes[k], most_probes,
               crowded, codes, flags);
  }
}

// All `flags` come as FIRST. A row whose key has a code gets it, and KNOWN. Any other gets its
// key's slot, and loses FIRST unless it is the least. If a probe is longer than `most_probes`, the
// table is too small: `crowded` is set, and the result is of no use.
kernel void claim_slots(global uint* slots, table_shape shape, KEYS(kept), KEYS(batch), ulong count,
                        uint most_probes, volatile global uint* crowded,
                        global uint* restrict codes, global uchar* flags) {
  if (COPSE_ITEM * SHARE < count) {
    claim_share(slots, shape, ALL_OF(kept), ALL_OF(batch), COPSE_ITEM * SHARE, count, most_probes,
                crowded, codes, flags);
  }
}

#if COPSE_BITS != 0
INLINED void keep_key(KEYS(batch), uint row, global void* restrict kept, uint code) {
  ((global COPSE_WORD*)kept)[code] = KEY(batch, row);
}
#else
APART void keep_key(KEYS(batch), uint row, global void* restrict kept, uint code) {
  const ulong words = batch_offsets ? 0 : batch_form / 4;
  ROLLED for (uint k = 0; k < words; ++k) {
    ((global uint*)kept)[code * words + k] = ((const global uint*)batch_data)[row * words + k];
  }
}
#endif

// Gives the `rows` that won their codes, and their slots too unless those are null. Keeps their
// keys, unless those have offsets, and their numbers from `base` on, if `firsts` is not null.
kernel void number_firsts(global uint* restrict slots, table_shape shape, KEYS(batch),
                          const global uint* restrict rows, ulong count,
                          global uint* restrict codes, global void* restrict kept, uint base,
                          global uint* restrict firsts) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const uint row = rows[COPSE_ITEM];
  const uint code = shape.size + (uint)COPSE_ITEM;
  if (slots) {
    atomic_sub(slots + codes[row], row - (uint)COPSE_ITEM);
  }
  codes[row] = code;
  if (firsts) {
    firsts[code] = base + row;
  }
  keep_key(ALL_OF(batch), row, kept, code);
}

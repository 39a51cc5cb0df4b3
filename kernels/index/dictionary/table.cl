// A dictionary's table: 32-bit slots, probed in order. A slot has a key's number in the bits of
// `mask`, and part of its hash in the rest. Keys are compared where they lie, so they may have any
// width: they are words of COPSE_BITS, or if that is 0, strings of bytes.
//
// A number below `size` is a code. During an insert, `size + i` stands for row i of the batch, and
// the least row with each key wins its slot. The winners then get the next codes in order.
#include <algorithms/select.h>
#include <algorithms/work_group.h>
#include <column/prefetch.h>
#include <column/text.h>
#include <copse/codec.h>
#include <copse/query.h>

#define EMPTY 0xFFFFFFFFU
// A table of so many stays near a core, with its keys.
#define CACHED_SLOTS 16384

// As in code_table.hpp.
typedef struct {
  uint capacity;
  uint mask;
  uint size;
} table_shape;

// `form` is the codec of words, if it ENCODES any, or the length of strings that have no offsets.
#define KEYS(name)                                                                      \
  const global void *restrict name##_data, const global ulong *restrict name##_offsets, \
      uint name##_form
#define ALL_OF(name) name##_data, name##_offsets, name##_form
#define KEY(name, i) key_at(ALL_OF(name), i)
// Calls a function such as `key_at` on the key with that number, without a branch.
#define NUMBERED(function, number)                               \
  function((number) < shape.size ? kept_data : batch_data,       \
           (number) < shape.size ? kept_offsets : batch_offsets, \
           (number) < shape.size ? kept_form : batch_form,       \
           (number) - ((number) < shape.size ? 0 : shape.size))

#define INLINED COPSE_FUNCTION __attribute__((always_inline))

#if COPSE_BITS != 0

typedef COPSE_WORD any_key;

INLINED any_key key_at(const global void* data, const global ulong* offsets, uint form, ulong i) {
  const COPSE_WORD word = ((const global COPSE_WORD*)data)[i];
  return ENCODES ? COPSE_ENCODE(word, form) : word;
}

INLINED bool same(any_key a, any_key b) { return COPSE_EQUAL(a, b); }

// What `key_at` reads first.
INLINED const global void* entry_at(const global void* data, const global ulong* offsets, uint form,
                                    ulong i) {
  return (const global COPSE_WORD*)data + i;
}

// The constant makes it unlike a hash table's, whose keys would crowd if they came in its order.
INLINED ulong hash_of(any_key key) {
#if COPSE_BITS == 128
  return copse_mix(key.low + copse_mix(key.high + 0x9E3779B97F4A7C15UL));
#else
  return copse_mix(key + 0x9E3779B97F4A7C15UL);
#endif
}

#else

// Most keys end within so many words, which are read once, and together.
#define HEAD 3

typedef struct {
  const global ulong* characters;
  ulong at;
  ulong length;
  ulong head[HEAD];
} any_key;

INLINED any_key key_at(const global void* data, const global ulong* offsets, uint form, ulong i) {
  any_key key = {(const global ulong*)data, offsets ? offsets[i] : i * form,
                 offsets ? offsets[i + 1] - offsets[i] : form};
  const uint skipped = (uint)key.at % 8;
  const uint taken = (uint)min(key.length, 8UL * HEAD);
  ulong words[HEAD + 1];
  COPSE_UNROLL for (uint k = 0; k <= HEAD; ++k) {
    words[k] = taken != 0 && 8 * k < skipped + taken ? key.characters[key.at / 8 + k] : 0;
  }
  COPSE_UNROLL for (uint k = 0; k < HEAD; ++k) {
    const ulong bytes = words[k] >> 8 * skipped | words[k + 1] << 1 << (63 - 8 * skipped);
    const uint left = sub_sat(taken, 8 * k);
    key.head[k] = left < 8 ? bytes & ~(~0UL << 8 * left) : bytes;
  }
  return key;
}

INLINED const global void* entry_at(const global void* data, const global ulong* offsets, uint form,
                                    ulong i) {
  return offsets ? (const global uchar*)(offsets + i) : (const global uchar*)data + i * form;
}

INLINED void request_head(const global void* data, const global ulong* offsets, uint form,
                          ulong i) {
  const global uchar* start = (const global uchar*)data + (offsets ? offsets[i] : i * form);
  request_line(start);
  request_line(start + 8 * HEAD - 1);
}

INLINED bool same(any_key a, any_key b) {
  ulong differing = a.length ^ b.length;
  COPSE_UNROLL for (uint k = 0; k < HEAD; ++k) { differing |= a.head[k] ^ b.head[k]; }
  const ulong rest = sub_sat(a.length, 8UL * HEAD);
  return differing == 0 &&
         common_length(a.characters, a.at + 8 * HEAD, b.characters, b.at + 8 * HEAD, rest) == rest;
}

COPSE_FUNCTION ulong stirred(ulong hash, ulong bytes) {
  hash = (hash ^ bytes) * 0x9E3779B97F4A7C15UL;
  return (hash ^ hash >> 32) * 0xFF51AFD7ED558CCDUL;
}

INLINED ulong hash_of(any_key key) {
  ulong hash = key.length * 0xC4CEB9FE1A85EC53UL;
  COPSE_UNROLL for (uint k = 0; k < HEAD; ++k) { hash = stirred(hash, key.head[k]); }
  for (ulong done = 8 * HEAD; done < key.length; done += 8) {
    hash = stirred(hash, bytes_at(key.characters, key.at + done, key.length - done));
  }
  return copse_mix(hash);
}

#endif

// PoCL would form `mul_hi` from four products.
COPSE_FUNCTION uint home_of(ulong hash, table_shape shape) {
  return (uint)((hash >> 32) * shape.capacity >> 32);
}

COPSE_FUNCTION uint tag_of(ulong hash, table_shape shape) { return (uint)hash & ~shape.mask; }

COPSE_FUNCTION uint next_of(uint slot, table_shape shape) {
  return slot + 1 == shape.capacity ? 0 : slot + 1;
}

// Flajolet's HyperLogLog: for each of REGISTERS shares of the hashes, the most leading zeros.
GROUP_KERNEL sketch(KEYS(batch), ulong first, ulong count, ulong per_group,
                    global uint* registers) {
  local uint own[REGISTERS];
  const uint item = get_local_id(0);
  for (uint i = item; i < REGISTERS; i += ITEMS) {
    own[i] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong start = first + get_group_id(0) * per_group;
  const ulong end = min(start + per_group, count);
  for (ulong i = start + item; i < end; i += 4 * ITEMS) {
    ulong hashes[4];
    COPSE_UNROLL for (uint k = 0; k < 4; ++k) {
      hashes[k] = i + k * ITEMS < end ? hash_of(KEY(batch, i + k * ITEMS)) : 0;
    }
    COPSE_UNROLL for (uint k = 0; k < 4; ++k) {
      const uint rank = i + k * ITEMS < end ? clz((uint)(hashes[k] >> 32)) + 1 : 0;
      volatile local uint* at = own + (uint)hashes[k] % REGISTERS;
      if (rank > *at) {
        atomic_max(at, rank);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = item; i < REGISTERS; i += ITEMS) {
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
INLINED void look_ahead(const global uint* slots, table_shape shape, KEYS(kept), KEYS(batch),
                        ulong first, uint rows, private probe* probes) {
  for (uint k = 0; k < rows; ++k) {
    const ulong hash = hash_of(KEY(batch, first + k));
    probes[k].tag = tag_of(hash, shape);
    probes[k].slot = home_of(hash, shape);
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
  uint slot = start.slot;
  uint held = slots[slot];
  for (;;) {
    // Apart from the comparing, so that a warp's members all compare at once.
    while (held != EMPTY && (held & ~shape.mask) != start.tag) {
      slot = next_of(slot, shape);
      held = slots[slot];
    }
    if (held == EMPTY || same(KEY(kept, held & shape.mask), key)) {
      break;
    }
    slot = next_of(slot, shape);
    held = slots[slot];
  }
  return held == EMPTY ? COPSE_NPOS : held & shape.mask;
}

kernel void find_codes(const global uint* restrict slots, table_shape shape, KEYS(kept),
                       KEYS(batch), ulong count, global uint* restrict codes) {
  const ulong first = COPSE_ITEM * SHARE;
  if (first >= count) {
    return;
  }
  const uint rows = rows_from(first, count);
  probe probes[SHARE];
  look_ahead(slots, shape, ALL_OF(kept), ALL_OF(batch), first, rows, probes);
  for (uint k = 0; k < rows; ++k) {
    codes[first + k] = code_of(slots, shape, ALL_OF(kept), KEY(batch, first + k), probes[k]);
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
  for (uint probes = 1;; slot = next_of(slot, shape), ++probes) {
    for (;; slot = next_of(slot, shape), ++probes) {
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

// All `flags` come as FIRST. A row whose key has a code gets it, and KNOWN. Any other gets its
// key's slot, and loses FIRST unless it is the least. If a probe is longer than `most_probes`, the
// table is too small: `crowded` is set, and the result is of no use.
kernel void claim_slots(global uint* slots, table_shape shape, KEYS(kept), KEYS(batch), ulong count,
                        uint most_probes, volatile global uint* crowded,
                        global uint* restrict codes, global uchar* flags) {
  const ulong first = COPSE_ITEM * SHARE;
  if (first >= count) {
    return;
  }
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
#if COPSE_BITS != 0
  ((global COPSE_WORD*)kept)[code] = KEY(batch, row);
#else
  const ulong words = batch_offsets ? 0 : batch_form / 4;
  for (uint k = 0; k < words; ++k) {
    ((global uint*)kept)[code * words + k] = ((const global uint*)batch_data)[row * words + k];
  }
#endif
}

// Gives every claimed slot its code, from the selection of the rows that won. A work-item takes
// four, so that their reads wait together.
kernel void number_slots(global uint4* restrict slots, table_shape shape,
                         const global ulong* restrict marks, const global ulong* restrict starts) {
  if (COPSE_ITEM >= shape.capacity / 4) {
    return;
  }
  uint held[4];
  vstore4(slots[COPSE_ITEM], 0, held);
  COPSE_UNROLL for (uint k = 0; k < 4; ++k) {
    const bool claimed = held[k] != EMPTY && (held[k] & shape.mask) >= shape.size;
    const uint row = claimed ? (held[k] & shape.mask) - shape.size : 0;
    held[k] -= row - (uint)marked_before(marks, starts, row);
  }
  slots[COPSE_ITEM] = vload4(0, held);
}

// A work-item takes four rows, so that their reads wait together.
kernel void fetch_codes(const global uint* restrict slots, table_shape shape,
                        const global uchar* restrict flags, ulong count,
                        global uint* restrict codes) {
  const ulong first = COPSE_ITEM * 4;
  if (first + 4 <= count) {
    const int4 lost = convert_int4(((const global uchar4*)flags)[COPSE_ITEM]) == 0;
    const uint4 own = ((global uint4*)codes)[COPSE_ITEM];
    // The others read slot 0, which spares a CPU its branches.
    const uint4 at = own & as_uint4(lost);
    const uint4 held = (uint4)(slots[at.x], slots[at.y], slots[at.z], slots[at.w]);
    ((global uint4*)codes)[COPSE_ITEM] = select(own, held & shape.mask, lost);
    return;
  }
  for (ulong i = first; i < count; ++i) {
    codes[i] = flags[i] == 0 ? slots[codes[i]] & shape.mask : codes[i];
  }
}

// Fills an empty table.
kernel void enter_codes(global uint* slots, table_shape shape, KEYS(kept)) {
  if (COPSE_ITEM >= shape.size) {
    return;
  }
  const ulong hash = hash_of(KEY(kept, COPSE_ITEM));
  const uint entry = tag_of(hash, shape) | (uint)COPSE_ITEM;
  for (uint slot = home_of(hash, shape); atomic_cmpxchg(slots + slot, EMPTY, entry) != EMPTY;) {
    slot = next_of(slot, shape);
  }
}

// Undoes an insert. No earlier key lies behind a later one on its probe, so none is cut off.
kernel void clear_later(global uint* slots, table_shape shape) {
  if (COPSE_ITEM < shape.capacity && (slots[COPSE_ITEM] & shape.mask) >= shape.size) {
    slots[COPSE_ITEM] = EMPTY;
  }
}

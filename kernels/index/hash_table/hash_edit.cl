// Batch edits of copse/hash_table.h, which comes before this file.
//
// A kernel works on `count` keys of a batch from `first` on; null `rows` mean that each row is its
// position in the batch. To act as if in order, equal keys elect a leader: the first of them for an
// insert, the last for an assignment.
#include <copse/codec.h>
#include <index/hash_table/hash_slots.h>
#include <index/hash_table/tally.h>

#define BATCH const global COPSE_WORD *keys, uint codec, ulong first, uint count
#define KEY(i) COPSE_ENCODE(keys[first + (i)], codec)
#define ROW(i) (rows ? rows[first + (i)] : (uint)(first + (i)))
#define NOWHERE (~0UL)

// Hashed again, since keys that come in a table's order would crowd into one part of the ballot.
COPSE_FUNCTION uint ballot_home(COPSE_WORD key, uint count) {
  return mul_hi(copse_hash_32(COPSE_W(copse_hash)(key) + 0x9E3779B9U), 2 * count);
}

// `ballot` is a hash table of 2 * count positions in the batch, all npos at first.
kernel void elect_leaders(BATCH, uint last_leads, global uint* ballot) {
  if (COPSE_ITEM >= count) {
    return;
  }
  // The likely leaders go first, so that the rest have nothing to write.
  const uint i = last_leads ? count - 1 - (uint)COPSE_ITEM : (uint)COPSE_ITEM;
  const COPSE_WORD key = KEY(i);
  for (uint at = ballot_home(key, count);; at = COPSE_OWN(next)(at, 2 * count)) {
    uint rival = peek(ballot + at);
    if (rival == COPSE_NPOS) {
      rival = atomic_cmpxchg(ballot + at, COPSE_NPOS, i);
    }
    if (rival == COPSE_NPOS) {
      return;
    }
    if (COPSE_EQUAL(KEY(rival), key)) {
      if (last_leads && i > rival) {
        atomic_max(ballot + at, i);
      } else if (!last_leads && i < rival) {
        atomic_min(ballot + at, i);
      }
      return;
    }
  }
}

COPSE_FUNCTION uint leader_of(BATCH, const global uint* ballot, COPSE_WORD key) {
  uint at = ballot_home(key, count);
  while (!COPSE_EQUAL(KEY(ballot[at]), key)) {
    at = COPSE_OWN(next)(at, 2 * count);
  }
  return ballot[at];
}

// Marks and counts the leaders whose key is absent.
kernel void choose_new(const global COPSE_OWN(header) * table, BATCH, const global uint* ballot,
                       global uchar* adds, global uint* chosen) {
  const uint i = (uint)COPSE_ITEM;
  if (i >= count) {
    return;
  }
  adds[i] = leader_of(keys, codec, first, count, ballot, KEY(i)) == i &&
            COPSE_OWN(answer)(table, COPSE_FIND, KEY(i)) == COPSE_NPOS;
  if (chosen && adds[i]) {
    COPSE_TALLY(chosen);
  }
}

#if RACING
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// Adds a narrow key, unless it is present or an equal one wins the race. No slot may be erased.
COPSE_FUNCTION bool wins_slot(global COPSE_OWN(header) * table, COPSE_WORD word, uint row) {
  const uint key = COPSE_W(copse_bits_from)(word, 0);
  const uint buckets = table->buckets;
  for (uint number = COPSE_OWN(home)(word, buckets);; number = COPSE_OWN(next)(number, buckets)) {
    global uint* parts = COPSE_OWN(bucket_at)(table, number)->parts;
    // A slot changes only once, so any key but the largest, which empty slots have too, is final.
    const uint4 seen = (uint4)(peek(parts), peek(parts + 2), peek(parts + 4), peek(parts + 6));
    if (key != ~0U && any(seen == key)) {
      return false;
    }
    for (uint slot = seen.x == ~0U   ? 0
                     : seen.y == ~0U ? 1
                     : seen.z == ~0U ? 2
                     : seen.w == ~0U ? 3
                                     : 4;
         slot < 4; ++slot) {
      const ulong old = atom_cmpxchg((global ulong*)parts + slot, ~0UL, upsample(row, key));
      if (old == ~0UL || (uint)old == key) {
        return old == ~0UL;
      }
    }
  }
}

// Only an atomic tells the largest key from an empty slot, so its copies learn from `has_largest`.
COPSE_FUNCTION bool add_racing(global COPSE_OWN(header) * table, COPSE_WORD key, uint row,
                               global uint* has_largest) {
  const bool largest = COPSE_EQUAL(key, COPSE_LARGEST);
  if (largest && peek(has_largest)) {
    return false;
  }
  const bool added = wins_slot(table, key, row);
  if (largest) {
    atomic_xchg(has_largest, 1);
  }
  return added;
}
#endif

// Adds the keys that `adds` marks; or, if `racing`, tries all and marks those that succeed.
// Counts the keys not added, and beside them those that took an erased slot.
kernel void add_keys(global COPSE_OWN(header) * table, BATCH, const global uint* rows, uint racing,
                     global uchar* adds, global uint* tally) {
  const uint i = (uint)COPSE_ITEM;
  if (i >= count) {
    return;
  }
  bool added = !racing && adds[i];
  if (added && add_absent(table, KEY(i), ROW(i)) == TOOK_ERASED) {
    COPSE_TALLY(tally + 1);
  }
#if RACING
  if (racing) {
    added = add_racing(table, KEY(i), ROW(i), tally + 2);
    adds[i] = added;
  }
#endif
  if (!added) {
    COPSE_TALLY(tally);
  }
}

// Gives keys their leader's row: every key if `assign`, or else those just added.
kernel void settle_rows(global COPSE_OWN(header) * table, BATCH, const global uint* rows,
                        const global uint* ballot, const global uchar* adds, uint assign) {
  const uint i = (uint)COPSE_ITEM;
  if (i >= count || !(assign || adds[i])) {
    return;
  }
  const uint leader = leader_of(keys, codec, first, count, ballot, KEY(i));
  if (assign ? leader == i : leader != i) {
    *COPSE_OWN(locate)(table, KEY(i)) = ROW(leader);
  }
}

// Erasing takes two kernels, since a slot that is half erased would mislead other searches.
kernel void find_places(const global COPSE_OWN(header) * table, BATCH, global ulong* places) {
  if (COPSE_ITEM < count) {
    const global uint* row = COPSE_OWN(locate)(table, KEY(COPSE_ITEM));
    places[COPSE_ITEM] = row ? (ulong)(row - COPSE_OWN(bucket_at)(table, 0)->parts) : NOWHERE;
  }
}

kernel void erase_places(global COPSE_OWN(header) * table, const global ulong* places, uint count,
                         global uint* erased) {
  if (COPSE_ITEM >= count || places[COPSE_ITEM] == NOWHERE) {
    return;
  }
  global uint* row = (global uint*)COPSE_OWN(bucket_at)(table, 0) + places[COPSE_ITEM];
  if (peek(row) != COPSE_NPOS && atomic_xchg(row, COPSE_NPOS) != COPSE_NPOS) {
    COPSE_OWN(bury)(table, row);
    COPSE_TALLY(erased);
  }
}

// These two have one work-item for each bucket of `source`.
kernel void rehash(const global COPSE_OWN(header) * source, global COPSE_OWN(header) * table) {
  if (COPSE_ITEM >= source->buckets) {
    return;
  }
  global COPSE_OWN(bucket)* at = COPSE_OWN(bucket_at)(source, (uint)COPSE_ITEM);
  for (uint slot = 0; slot < COPSE_OWN(slots); ++slot) {
    if (*COPSE_OWN(row_in)(at, slot) != COPSE_NPOS) {
      add_absent(table, *COPSE_OWN(key_in)(at, slot), *COPSE_OWN(row_in)(at, slot));
    }
  }
}

kernel void list_unordered(const global COPSE_OWN(header) * source, global uint* listed,
                           global COPSE_WORD* keys, global uint* rows) {
  if (COPSE_ITEM >= source->buckets) {
    return;
  }
  global COPSE_OWN(bucket)* at = COPSE_OWN(bucket_at)(source, (uint)COPSE_ITEM);
  uint live = 0;
  for (uint slot = 0; slot < COPSE_OWN(slots); ++slot) {
    live += *COPSE_OWN(row_in)(at, slot) != COPSE_NPOS;
  }
  uint place = atomic_add(listed, live);
  for (uint slot = 0; slot < COPSE_OWN(slots); ++slot) {
    if (*COPSE_OWN(row_in)(at, slot) != COPSE_NPOS) {
      keys[place] = *COPSE_OWN(key_in)(at, slot);
      rows[place++] = *COPSE_OWN(row_in)(at, slot);
    }
  }
}

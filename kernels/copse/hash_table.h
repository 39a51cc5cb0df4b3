// The layout of a hash_table and its search. Read once for each width of word: see portable.h.
//
// Buckets follow the header. A key takes the first slot without an entry, from the bucket that its
// hash names on; so a search can stop at a bucket with an empty slot. Such slots have the row npos,
// so no key is reserved: with the largest word it is empty, and with zero its entry was erased.
#include <copse/query.h>
#include <copse/word.h>

#undef COPSE_INDEX
#define COPSE_INDEX copse_hash_table

// Narrow keys alternate with their rows in one 32-byte sector, so that one 64-bit atomic writes an
// entry. Wider keys come before their rows, in two sectors.
enum {
  COPSE_OWN(narrow) = sizeof(COPSE_WORD) == 4,
  COPSE_OWN(bucket_bytes) = sizeof(COPSE_WORD) == 4 ? 32 : 64,
  COPSE_OWN(slots) = COPSE_OWN(bucket_bytes) / (sizeof(COPSE_WORD) + 4)
};

typedef struct __attribute__((aligned(16))) {
  copse_u32 parts[COPSE_OWN(bucket_bytes) / 4];
} COPSE_OWN(bucket);

typedef struct __attribute__((aligned(128))) {
  copse_u32 size;
  copse_u32 buckets;
  // Named, so that it is zero and no stray bytes reach the device.
  copse_u32 padding[30];
} COPSE_OWN(header);

COPSE_FUNCTION COPSE_GLOBAL COPSE_OWN(bucket) *
    COPSE_OWN(bucket_at)(const COPSE_GLOBAL COPSE_OWN(header) * index, copse_u32 number) {
  return (COPSE_GLOBAL COPSE_OWN(bucket)*)(index + 1) + number;
}

COPSE_FUNCTION COPSE_GLOBAL COPSE_WORD* COPSE_OWN(key_in)(COPSE_GLOBAL COPSE_OWN(bucket) * at,
                                                          copse_u64 slot) {
  return (COPSE_GLOBAL COPSE_WORD*)at + (COPSE_OWN(narrow) ? 2 * slot : slot);
}

COPSE_FUNCTION COPSE_GLOBAL copse_row* COPSE_OWN(row_in)(COPSE_GLOBAL COPSE_OWN(bucket) * at,
                                                         copse_u64 slot) {
  return at->parts +
         (COPSE_OWN(narrow) ? 2 * slot + 1 : COPSE_OWN(slots) * sizeof(COPSE_WORD) / 4 + slot);
}

COPSE_FUNCTION bool COPSE_OWN(is_empty)(COPSE_GLOBAL COPSE_OWN(bucket) * at, copse_u32 slot) {
  return *COPSE_OWN(row_in)(at, slot) == COPSE_NPOS &&
         COPSE_EQUAL(*COPSE_OWN(key_in)(at, slot), COPSE_LARGEST);
}

COPSE_FUNCTION copse_u32 COPSE_OWN(home)(COPSE_WORD key, copse_u32 buckets) {
  return (copse_u32)((copse_u64)COPSE_W(copse_hash)(key) * buckets >> 32);
}

COPSE_FUNCTION copse_u32 COPSE_OWN(next)(copse_u32 number, copse_u32 buckets) {
  return number + 1 == buckets ? 0 : number + 1;
}

// Where the key's row is stored, or null.
COPSE_FUNCTION COPSE_GLOBAL copse_row* COPSE_OWN(locate)(const COPSE_GLOBAL COPSE_OWN(header) *
                                                             index,
                                                         COPSE_WORD key) {
  const copse_u32 buckets = index->buckets;
  for (copse_u32 number = COPSE_OWN(home)(key, buckets);;
       number = COPSE_OWN(next)(number, buckets)) {
    COPSE_GLOBAL COPSE_OWN(bucket)* at = COPSE_OWN(bucket_at)(index, number);
    for (copse_u32 slot = 0; slot < COPSE_OWN(slots); ++slot) {
      if (COPSE_EQUAL(*COPSE_OWN(key_in)(at, slot), key) &&
          *COPSE_OWN(row_in)(at, slot) != COPSE_NPOS) {
        return COPSE_OWN(row_in)(at, slot);
      }
    }
    if (COPSE_OWN(is_empty)(at, COPSE_OWN(slots) - 1)) {
      return (COPSE_GLOBAL copse_row*)COPSE_NULL;
    }
  }
}

// Marks the slot of this row as erased, rather than empty, for when the row is npos.
COPSE_FUNCTION void COPSE_OWN(bury)(COPSE_GLOBAL COPSE_OWN(header) * index,
                                    const COPSE_GLOBAL copse_row* row) {
  const copse_u64 part = (copse_u64)(row - COPSE_OWN(bucket_at)(index, 0)->parts);
  COPSE_GLOBAL COPSE_OWN(bucket)* at =
      COPSE_OWN(bucket_at)(index, (copse_u32)(part / (COPSE_OWN(bucket_bytes) / 4)));
  const copse_u64 slot = (copse_u64)(row - COPSE_OWN(row_in)(at, 0)) / (COPSE_OWN(narrow) ? 2 : 1);
  *COPSE_OWN(key_in)(at, slot) = COPSE_FILLED(0);
}

// As `locate`, but reads each bucket in a few wide loads, with no branch between them.
COPSE_FUNCTION copse_u32 COPSE_OWN(answer)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                           copse_u32 query, COPSE_WORD key) {
  (void)query;
  const copse_u32 buckets = index->buckets;
  const copse_u32 stride = COPSE_OWN(narrow) ? 2 : 1;
  const copse_u32 first_row = COPSE_OWN(narrow) ? 1 : COPSE_OWN(slots) * sizeof(COPSE_WORD) / 4;
  for (copse_u32 number = COPSE_OWN(home)(key, buckets);;
       number = COPSE_OWN(next)(number, buckets)) {
    const COPSE_GLOBAL copse_quad* at =
        (const COPSE_GLOBAL copse_quad*)COPSE_OWN(bucket_at)(index, number);
    union {
      copse_quad quads[COPSE_OWN(bucket_bytes) / 16];
      COPSE_WORD words[COPSE_OWN(bucket_bytes) / sizeof(COPSE_WORD)];
      copse_row rows[COPSE_OWN(bucket_bytes) / 4];
    } copy;
    COPSE_UNROLL for (copse_u32 part = 0; part < COPSE_OWN(bucket_bytes) / 16; ++part) {
      copy.quads[part] = at[part];
    }
    copse_row row = COPSE_NPOS;
    COPSE_UNROLL for (copse_u32 place = 0; place < COPSE_OWN(slots) * stride; place += stride) {
      row &= COPSE_EQUAL(copy.words[place], key) ? copy.rows[first_row + place] : COPSE_NPOS;
    }
    const copse_u32 last = (COPSE_OWN(slots) - 1) * stride;
    if (row != COPSE_NPOS || (copy.rows[first_row + last] == COPSE_NPOS &&
                              COPSE_EQUAL(copy.words[last], COPSE_LARGEST))) {
      return row;
    }
  }
}

// What a search for `key` is likely to wait for. It seldom waits for a second thing.
COPSE_FUNCTION const COPSE_GLOBAL void* COPSE_OWN(miss)(const COPSE_GLOBAL COPSE_OWN(header) *
                                                            index,
                                                        COPSE_WORD key, bool second) {
  if (second) {
    return index;
  }
  return COPSE_OWN(bucket_at)(index, COPSE_OWN(home)(key, index->buckets));
}

#define COPSE_FACE_hash_table(name, type, bits, codec) \
  COPSE_FACE_BASIC(copse_hash_table, name, type, bits, codec)

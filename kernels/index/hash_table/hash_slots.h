// How work-items add to copse/hash_table.h, which comes before this file, at the same time.
#ifndef COPSE_HASH_SLOTS_H
#define COPSE_HASH_SLOTS_H

#define TOOK_EMPTY 1
#define TOOK_ERASED 2

// Reads a word that others change with atomics. Unlike those, it does not make readers queue up.
// A device without the atomics of OpenCL C 2.0 has only a volatile load for that.
COPSE_FUNCTION uint peek(volatile global uint* word) {
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device)
  return atomic_load_explicit((volatile global atomic_uint*)word, memory_order_relaxed,
                              memory_scope_device);
#else
  return *word;
#endif
}

// Adds a key that is absent and comes only once, since others can see its slot before it is
// written.
COPSE_FUNCTION uint add_absent(global COPSE_OWN(header) * table, COPSE_WORD key, uint row) {
  const uint buckets = table->buckets;
  for (uint number = COPSE_OWN(home)(key, buckets);; number = COPSE_OWN(next)(number, buckets)) {
    global COPSE_OWN(bucket)* at = COPSE_OWN(bucket_at)(table, number);
    for (uint slot = 0; slot < COPSE_OWN(slots); ++slot) {
      global uint* stored = COPSE_OWN(row_in)(at, slot);
      if (peek(stored) == COPSE_NPOS && atomic_cmpxchg(stored, COPSE_NPOS, row) == COPSE_NPOS) {
        const bool empty = COPSE_EQUAL(*COPSE_OWN(key_in)(at, slot), COPSE_LARGEST);
        *COPSE_OWN(key_in)(at, slot) = key;
        return empty ? TOOK_EMPTY : TOOK_ERASED;
      }
    }
  }
}

#endif

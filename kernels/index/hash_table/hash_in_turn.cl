// The pieces of hash_build.cl on a CPU: one work-item adds the keys in turn, while the piece is in
// its core's cache.

// Gives whether the key is in the bucket now. Only that is a branch, since a core cannot predict
// how full a bucket is.
COPSE_FUNCTION bool settle_in(global COPSE_OWN(bucket) * at, COPSE_WORD key, uint row,
                              uint* placed) {
  uint used = 0;
  uint equal = 0;
  COPSE_UNROLL for (uint slot = 0; slot < SLOTS; ++slot) {
    const uint taken = *COPSE_OWN(row_in)(at, slot) != COPSE_NPOS;
    used += taken;
    equal |= taken & COPSE_EQUAL(*COPSE_OWN(key_in)(at, slot), key);
  }
  if (equal == 0 && used < SLOTS) {
    *COPSE_OWN(key_in)(at, used) = key;
    *COPSE_OWN(row_in)(at, used) = row;
    ++*placed;
  }
  return equal != 0 || used < SLOTS;
}

// `beyond` has room for the positions of the MARGIN keys that may run past the end.
GROUP_KERNEL fill_pieces(const global COPSE_WORD* restrict keys, const global uint* restrict rows,
                         uint codec, const global uint* restrict starts, uint buckets, uint shift,
                         local uint* beyond, global COPSE_OWN(header) * restrict table,
                         global uint* restrict spilled, global outcome* restrict result) {
  const uint first_bucket = (uint)get_group_id(0) << shift;
  const uint end_bucket = first_bucket + min(1U << shift, buckets - first_bucket);
  for (global uint4* part = (global uint4*)COPSE_OWN(bucket_at)(table, first_bucket);
       part != (global uint4*)COPSE_OWN(bucket_at)(table, end_bucket); ++part) {
    *part = ~0U;
  }

  uint placed = 0;
  uint overrun = 0;
  const uint end = starts[get_group_id(0) + 1];
  for (uint i = starts[get_group_id(0)]; i < end; ++i) {
    const COPSE_WORD key = KEY(i);
    uint number = COPSE_OWN(home)(key, buckets);
    while (number < end_bucket &&
           !settle_in(COPSE_OWN(bucket_at)(table, number), key, ROW(i), &placed)) {
      ++number;
    }
    if (number < end_bucket) {
      continue;
    }
    uint earlier = 0;
    while (earlier < overrun && !COPSE_EQUAL(KEY(beyond[earlier]), key)) {
      ++earlier;
    }
    if (earlier == MARGIN) {
      atomic_or(&result->failed, 1);
      break;
    }
    if (earlier == overrun) {
      spilled[atomic_inc(&result->spilled)] = beyond[overrun++] = i;
    }
  }
  finish_piece(table, buckets, placed + overrun, result);
}

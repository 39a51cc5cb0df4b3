// The pieces of hash_build.cl on a GPU: a work-group shares out the slots in local memory, and then
// writes every byte of the piece once.

// A claim on a slot is some bits of its key's hash, above the key's position in the piece's
// entries.
#define POSITION_BITS 20
#define POSITION(claim) ((claim) % (1U << POSITION_BITS))
#define UNCLAIMED 0xFFFFFFFFU

// `claims` has the slots of a piece and MARGIN more.
GROUP_KERNEL fill_pieces(const global COPSE_WORD* restrict keys, const global uint* restrict rows,
                         uint codec, const global uint* restrict starts, uint buckets, uint shift,
                         local uint* claims, global COPSE_OWN(header) * restrict table,
                         global uint* restrict spilled, global outcome* restrict result) {
  local uint placed;
  const uint item = get_local_id(0);
  const uint first_bucket = (uint)get_group_id(0) << shift;
  const uint slots = min(1U << shift, buckets - first_bucket) * SLOTS;
  const uint first = starts[get_group_id(0)];
  const uint due = starts[get_group_id(0) + 1] - first;
  bool failed = due >= POSITION(UNCLAIMED);
  for (uint slot = item; slot < slots + MARGIN; slot += ITEMS) {
    claims[slot] = UNCLAIMED;
  }
  if (item == 0) {
    placed = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint taken = 0;
  for (uint i = item; i < due && !failed; i += ITEMS) {
    const COPSE_WORD key = KEY(first + i);
    const uint claim = COPSE_W(copse_hash)(key) << POSITION_BITS | i;
    for (uint slot = (COPSE_OWN(home)(key, buckets) - first_bucket) * SLOTS;; ++slot) {
      if (slot == slots + MARGIN) {
        failed = true;
        break;
      }
      const uint rival = atomic_cmpxchg(claims + slot, UNCLAIMED, claim);
      if (rival == UNCLAIMED) {
        ++taken;
        break;
      }
      if ((rival ^ claim) >> POSITION_BITS == 0 && COPSE_EQUAL(KEY(first + POSITION(rival)), key)) {
        if (claim < rival) {
          atomic_min(claims + slot, claim);
        }
        break;
      }
    }
  }
  atomic_add(&placed, taken);
  if (failed) {
    atomic_or(&result->failed, 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint slot = item; slot < slots; slot += ITEMS) {
    global COPSE_OWN(bucket)* at = COPSE_OWN(bucket_at)(table, first_bucket + slot / SLOTS);
    const bool empty = claims[slot] == UNCLAIMED;
    const uint source = empty ? 0 : first + POSITION(claims[slot]);
    const COPSE_WORD key = KEY(source);
    const uint row = ROW(source);
    *COPSE_OWN(key_in)(at, slot % SLOTS) = empty ? COPSE_LARGEST : key;
    *COPSE_OWN(row_in)(at, slot % SLOTS) = empty ? COPSE_NPOS : row;
    if (!COPSE_OWN(narrow) && slot % SLOTS == 0) {
      at->parts[COPSE_OWN(bucket_bytes) / 4 - 1] = ~0U;  // Spares a GPU a read of the sector.
    }
  }
  for (uint slot = slots + item; slot < slots + MARGIN; slot += ITEMS) {
    if (claims[slot] != UNCLAIMED) {
      spilled[atomic_inc(&result->spilled)] = first + POSITION(claims[slot]);
    }
  }
  if (item == 0) {
    finish_piece(table, buckets, placed, result);
  }
}

#include <copse/device.h>

// Each work-item takes one stretch of a read, rolls a window of k bases along it, and looks up
// each k-mer as it forms. It writes how many there were, and how many the table has.
kernel void match_kmers(global const copse_hash_table_u64* table, global const char* bases,
                        global const uint2* stretches, global uint2* tallies, uint count, uint k,
                        uint canonical) {
  const size_t i = get_global_id(0);
  if (i >= count) {
    return;
  }
  const ulong mask = ULONG_MAX >> (64 - 2 * k);
  const uint2 stretch = stretches[i];
  ulong forward = 0;
  ulong reverse = 0;
  uint run = 0;
  uint2 tally = 0;
  for (uint position = stretch.x; position < stretch.y; ++position) {
    const char base = bases[position];
    const ulong code = base == 'A' ? 0 : base == 'C' ? 1 : base == 'G' ? 2 : 3;
    run = code < 3 || base == 'T' ? run + 1 : 0;
    forward = (forward << 2 | code) & mask;
    reverse = reverse >> 2 | (3 - code) << (2 * k - 2);
    if (run >= k) {
      const ulong kmer = canonical ? min(forward, reverse) : forward;
      tally.x += 1;
      tally.y += copse_hash_table_u64_find(table, kmer) != COPSE_NPOS;
    }
  }
  tallies[i] = tally;
}

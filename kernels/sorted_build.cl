// Builds the parts of copse/sorted_index.h, which comes before this file, from sorted keys.
//
// Buckets are made level by level. A job is a link whose buckets are still to fill:
// {its first bucket within its level, its first rank, its end, unused}.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// The mean number of keys in ten buckets, and the most in a leaf.
typedef struct {
  uint keys_in_ten;
  uint leaf_keys;
} bucket_plan;

// Exact fractions save reading the keys, which is worth buckets as empty as this.
#define FEWEST_KEYS_PER_BUCKET 3
// A link has 24 bits for the number of its last bucket.
#define MOST_BUCKETS (1U << 24)

// out[j] is the last key of the j-th block of 2^shift.
kernel void fill_level(const global COPSE_WORD* keys, uint size, uint shift, ulong count,
                       global COPSE_WORD* out) {
  const ulong last = ((COPSE_ITEM + 1) << shift) - 1;
  if (COPSE_ITEM < count) {
    out[COPSE_ITEM] = last < size ? keys[last] : COPSE_LARGEST;
  }
}

// No key passes the splitter of the last block, so no search reaches a block without keys.
kernel void fill_splitters(const global COPSE_WORD* keys, uint size, uint shift, uint levels,
                           global COPSE_WORD* out) {
  const uint at = (uint)COPSE_ITEM;
  if (at >= 1U << levels) {
    return;
  }
  const uint level = 31 - clz(at | 1);
  const ulong end = (ulong)(2 * (at - (1U << level)) + 1) << (levels - 1 - level) << shift;
  out[at] = at != 0 && end < size ? keys[end - 1] : COPSE_LARGEST;
}

// The head of the link for keys[begin, end), but for its first bucket.
COPSE_FUNCTION copse_quad link_for(const global COPSE_WORD* keys, bucket_plan plan, uint begin,
                                   uint end) {
  const COPSE_WORD distance = COPSE_MINUS(keys[end - 1], keys[begin]);
  const uint shift = sub_sat(COPSE_W(copse_width)(distance), 32U);
  const ulong values = (ulong)COPSE_W(copse_bits_from)(distance, shift) + 1;
  const uint exact = (uint)((values + 0xFFFF) >> 16);
  // One or two more, since a short run is seldom smooth.
  uint buckets = (uint)((end - begin) * 10UL / plan.keys_in_ten) + plan.leaf_keys / 8 + 1;
  if (shift == 0 && exact <= (end - begin) / FEWEST_KEYS_PER_BUCKET) {
    buckets = max(buckets, exact);
  }
  buckets = (uint)min((ulong)min(buckets, MOST_BUCKETS), values);
  const ulong scale = ((ulong)buckets << 32) / values;
  return (copse_quad)(COPSE_NPOS, 0, (buckets - 1) << 8 | shift, (uint)(scale - 1));
}

// The first rank in [begin, end) whose key is in this bucket or a later one, or `end`.
COPSE_FUNCTION uint bucket_start(const global COPSE_WORD* keys, uint begin, uint end,
                                 copse_quad link, COPSE_WORD first, uint number) {
  while (begin < end) {
    const uint middle = begin + (end - begin) / 2;
    if (COPSE_OWN(place_in)(link, first, keys[middle]).bucket < number) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

// For each number of steps (dimension 1), counts the sampled keys whose bucket would overflow.
kernel void count_overflows(const global COPSE_WORD* keys, uint size, bucket_plan plan,
                            uint whole_shift, uint samples, uint most_steps,
                            global uint* overflows) {
  if (COPSE_ITEM >= samples || get_global_id(1) > most_steps) {
    return;
  }
  const uint steps = get_global_id(1);
  const uint sample = mul_hi(copse_hash_32((uint)COPSE_ITEM), size);
  const ulong length = 1UL << (whole_shift - steps);
  const uint begin = (uint)(sample / length * length);
  const uint end = (uint)min(begin + length, (ulong)size);
  const copse_quad link = link_for(keys, plan, begin, end);
  const uint number = COPSE_OWN(place_in)(link, keys[begin], keys[sample]).bucket;
  const uint low = max(begin, sub_sat(sample, COPSE_LEAF_KEYS));
  const uint high = min(end, add_sat(sample, COPSE_LEAF_KEYS + 1));
  if (bucket_start(keys, sample, high, link, keys[begin], number + 1) -
          bucket_start(keys, low, sample, link, keys[begin], number) >
      COPSE_LEAF_KEYS) {
    atomic_inc(overflows + steps);
  }
}

// Adds a link's job and gives its head. `totals` counts jobs above buckets, so that one atomic
// keeps the jobs in the order of their buckets. The next level starts at the bucket `next_level`.
COPSE_FUNCTION copse_quad add_link(const global COPSE_WORD* keys, bucket_plan plan, uint begin,
                                   uint end, uint next_level, global ulong* totals,
                                   global uint4* jobs) {
  copse_quad link = link_for(keys, plan, begin, end);
  const ulong before = atom_add(totals, (1UL << 32) + (link.z >> 8) + 1);
  jobs[before >> 32] = (uint4)((uint)before, begin, end, 0);
  link.y = next_level + (uint)before;
  return link;
}

kernel void link_segments(const global COPSE_WORD* keys, uint size, bucket_plan plan, uint shift,
                          uint steps, global ulong* totals, global uint4* jobs,
                          global copse_quad* links) {
  const ulong begin = COPSE_ITEM << shift;
  if (begin < size) {
    copse_quad link = add_link(keys, plan, (uint)begin,
                               (uint)min(begin + (1UL << shift), (ulong)size), 0, totals, jobs);
    link.x = COPSE_W(copse_bits_from)(keys[begin], 0);
    links[COPSE_ITEM] = link;
    ((global COPSE_WORD*)(links + (1U << steps)))[COPSE_ITEM] = keys[begin];
  }
}

// One work-item for each bucket of a level. Without `next_jobs`, a full bucket becomes a run.
kernel void fill_buckets(const global COPSE_WORD* keys, const global uint* rows, uint size,
                         bucket_plan plan, const global uint4* jobs, uint job_count, uint count,
                         uint next_level, global ulong* totals, global uint4* next_jobs,
                         global COPSE_OWN(bucket) * out) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const uint i = (uint)COPSE_ITEM;
  uint owner = 0;
  for (uint left = job_count; left > 1; left -= left / 2) {
    owner += jobs[owner + left / 2].x <= i ? left / 2 : 0;
  }
  const uint4 job = jobs[owner];
  const copse_quad link = link_for(keys, plan, job.y, job.z);
  const COPSE_WORD first = keys[job.y];
  const uint number = i - job.x;
  const uint begin = bucket_start(keys, job.y, job.z, link, first, number);

  union {
    copse_quad quads[2];
    ushort halves[2 + COPSE_LEAF_KEYS];
  } leaf = {{(copse_quad)(begin, ~0U, ~0U, ~0U), (copse_quad)(~0U)}};
  uint held = 0;
  for (; held < job.z - begin && held <= plan.leaf_keys; ++held) {
    const COPSE_OWN(place) spot = COPSE_OWN(place_in)(link, first, keys[begin + held]);
    if (spot.bucket != number) {
      break;
    }
    leaf.halves[2 + min(held, COPSE_LEAF_KEYS - 1)] = (ushort)spot.fraction;
  }
  if (held <= plan.leaf_keys) {
    if (plan.leaf_keys == COPSE_SHORT_LEAF_KEYS) {
      const uint4 at = min(begin + (uint4)(0, 1, 2, 3), size - 1);

#if COPSE_BITS == 32
      leaf.quads[0].w = rows[sub_sat(begin, 1U)];
      leaf.quads[1] = (uint4)(rows[at.x], rows[at.y], rows[at.z], rows[at.w]);
#elif COPSE_BITS == 64
      leaf.quads[1] = convert_uint4((ulong4)(keys[at.x], keys[at.y], keys[at.z], keys[at.w]));
#endif
    }
    out[i].head = leaf.quads[0];
    out[i].tail.fractions = leaf.quads[1];
    return;
  }
  const uint end = bucket_start(keys, begin, job.z, link, first, number + 1);
  out[i].head = next_jobs && COPSE_LESS(keys[begin], keys[end - 1])
                    ? add_link(keys, plan, begin, end, next_level, totals, next_jobs)
                    : (copse_quad)(COPSE_NPOS, COPSE_NPOS, begin, end);
  out[i].tail.fractions = 0;
  out[i].tail.first = keys[begin];
}

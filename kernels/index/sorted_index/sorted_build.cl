// Builds the parts of copse/sorted_index.h, which comes before this file, from sorted keys.
//
// Buckets are made level by level, below a first level that holds the segments' links. A bucket
// that overflows is written as a run, and leaves a job. If the next level has room for the job's
// buckets, the run becomes a link or a fork.

// As in buckets.hpp.
typedef struct {
  uint keys_in_ten;
  uint leaf_keys;
} bucket_plan;

// The jobs that one level leaves for the next, and their buckets.
typedef struct {
  uint jobs;
  uint buckets;
} job_totals;

typedef struct {
  // The head of the link that places the keys: the job's own, or for a fork the one above.
  copse_quad link;
  // The run's place in its level, and its ranks.
  uint place;
  uint begin;
  uint end;
  // The rank of the link's first key.
  uint origin;
} job;

// In place of a link's first bucket, which a job does not know.
#define LINK_JOB 0
#define FORK_JOB 1
#define MOST_FORK_KEYS (COPSE_LEAF_KEYS * (COPSE_LEAF_KEYS + 1))

// Exact fractions save reading the keys, which is worth buckets as empty as this.
#define FEWEST_KEYS_PER_BUCKET 3
// A link has 24 bits for the number of its last bucket.
#define MOST_BUCKETS (1U << 24)

// Each level of the tree starts a line of 128 bytes.
#define LINE_WORDS (128 / sizeof(COPSE_WORD))

// The launcher takes a type whose name starts with copse_ for an index.
typedef struct {
  COPSE_OWN(header) head;
} tree_plan;

// No key passes the splitter of the last segment, so no search reaches a segment without keys.
COPSE_FUNCTION COPSE_WORD splitter(const global COPSE_WORD* keys, uint size, uint shift, uint steps,
                                   uint at) {
  const uint level = 31 - clz(at | 1);
  const ulong end = (ulong)(2 * (at - (1U << level)) + 1) << (steps - 1 - level) << shift;
  return at != 0 && end < size ? keys[end - 1] : COPSE_LARGEST;
}

// Writes the header, the splitters, the links and the tree, with a work-item for each word of the
// tree's level 0. Null `links` mean a compact index.
kernel void fill_tree(const global COPSE_WORD* restrict keys, tree_plan plan, uint levels,
                      const global COPSE_OWN(bucket) * restrict links, global char* restrict tree) {
  const ulong i = COPSE_ITEM;
  const uint size = plan.head.size;
  const uint segments = 1U << plan.head.steps;
  ulong words = size;
  // As tree_shape lays them out. Indexing `levels_at` would copy the plan for each work-item.
  global COPSE_WORD* level_words = (global COPSE_WORD*)(tree + plan.head.levels_at[0]);
  ROLLED for (uint level = 0; level < levels && i < (words + 7) / 8 * 8; ++level) {
    const ulong last = ((i + 1) << 3 * level) - 1;
    level_words[i] = last < size ? keys[last] : COPSE_LARGEST;
    level_words += (words + LINE_WORDS - 1) / LINE_WORDS * LINE_WORDS;
    words = (words + 7) / 8;
  }
  if (i >= segments) {
    return;
  }
  ((global COPSE_WORD*)(tree + COPSE_SPLITTERS_AT))[i] =
      splitter(keys, size, plan.head.segment_shift, plan.head.steps, (uint)i);
  if (links && i << plan.head.segment_shift < size) {
    global copse_quad* heads = (global copse_quad*)(tree + plan.head.links_at);
    heads[i] = links[i].head;
    ((global COPSE_WORD*)(heads + segments))[i] = links[i].tail.first;
  }
  if (i == 0) {
    global COPSE_OWN(header)* head = (global COPSE_OWN(header)*)tree;
    *head = plan.head;
    head->largest = keys[size - 1];
  }
}

// The head of the link for keys[begin, end), but for its first bucket and its first key.
RARE copse_quad link_for(const global COPSE_WORD* keys, bucket_plan plan, uint begin, uint end) {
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
  return (copse_quad)(LINK_JOB, 0, (buckets - 1) << 8 | shift, (uint)(scale - 1));
}

// The first rank in [begin, end) whose key is in this bucket or a later one, or `end`.
APART uint bucket_start(const global COPSE_WORD* keys, uint begin, uint end, copse_quad link,
                        COPSE_WORD first, uint number) {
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

COPSE_FUNCTION bool can_fork(copse_quad link, uint keys) {
  return keys <= MOST_FORK_KEYS &&
         COPSE_OWN(place_in)(link, COPSE_FILLED(0), COPSE_FILLED(0)).exact;
}

APART void count_sample(uint item, uint steps, const global COPSE_WORD* keys, uint size,
                        bucket_plan plan, uint whole_shift, global uint* overflows) {
  const uint sample = mul_hi(copse_hash_32(item), size);
  const ulong length = 1UL << (whole_shift - steps);
  const uint begin = (uint)(sample & -length);
  const uint end = (uint)min(begin + length, (ulong)size);
  const copse_quad link = link_for(keys, plan, begin, end);
  const uint number = COPSE_OWN(place_in)(link, keys[begin], keys[sample]).bucket;
  const uint low = max(begin, sub_sat(sample, MOST_FORK_KEYS));
  const uint high = min(end, add_sat(sample, MOST_FORK_KEYS + 1));
  const uint first = bucket_start(keys, low, sample, link, keys[begin], number);
  const uint held = bucket_start(keys, sample, high, link, keys[begin], number + 1) - first;
  if (held > COPSE_LEAF_KEYS) {
    atomic_inc(overflows + 3 * steps);
  }
  if (held > COPSE_LEAF_KEYS && !can_fork(link, held)) {
    atomic_inc(overflows + 3 * steps + 1);
  }
  if (held > COPSE_LEAF_KEYS && !COPSE_EQUAL(keys[first], keys[first + held - 1])) {
    atomic_add(overflows + 3 * steps + 2, can_fork(link, held) ? 1 : 2);
  }
}

// For each number of steps (dimension 1), adds the sampled keys to the `overflow_counts` of
// buckets.cpp.
kernel void count_overflows(const global COPSE_WORD* keys, uint size, bucket_plan plan,
                            uint whole_shift, uint samples, uint most_steps,
                            global uint* overflows) {
  if (COPSE_ITEM < samples && get_global_id(1) <= most_steps) {
    count_sample((uint)COPSE_ITEM, get_global_id(1), keys, size, plan, whole_shift, overflows);
  }
}

COPSE_FUNCTION uint buckets_of(job due) {
  return due.link.x == FORK_JOB ? (due.end - due.begin - 1) / COPSE_LEAF_KEYS + 1
                                : (due.link.z >> 8) + 1;
}

COPSE_FUNCTION job link_job(const global COPSE_WORD* keys, bucket_plan plan, uint place, uint begin,
                            uint end, COPSE_WORD parent_first) {
  job due = {link_for(keys, plan, begin, end), place, begin, end, begin};
  due.link.y = COPSE_W(copse_bits_from)(COPSE_MINUS(keys[begin], parent_first), 0);
  return due;
}

COPSE_FUNCTION void add_job(job due, global job_totals* totals, global job* jobs,
                            global ulong* sizes) {
  const uint number = atomic_inc(&totals->jobs);
  atomic_add(&totals->buckets, buckets_of(due));
  jobs[number] = due;
  sizes[number] = buckets_of(due);
}

kernel void link_segments(const global COPSE_WORD* keys, uint size, bucket_plan plan, uint shift,
                          global job_totals* totals, global job* jobs, global ulong* sizes,
                          global COPSE_OWN(bucket) * links) {
  const ulong begin = COPSE_ITEM << shift;
  if (begin < size) {
    const uint end = (uint)min(begin + (1UL << shift), (ulong)size);
    add_job(link_job(keys, plan, (uint)COPSE_ITEM, (uint)begin, end, COPSE_FILLED(0)), totals, jobs,
            sizes);
    links[COPSE_ITEM].tail.first = keys[begin];
  }
}

typedef union {
  copse_quad quads[2];
  uint parts[1 + COPSE_KEY_LEAF_KEYS];
  ushort halves[2 + COPSE_LEAF_KEYS];
} bucket_parts;

// Writes the fractions of every `step`-th key from `first` on, before `end`.
RARE void write_fractions(const global COPSE_WORD* keys, job due, uint head, uint first, uint step,
                          uint end, global COPSE_OWN(bucket) * out) {
  bucket_parts made;
  made.parts[0] = head;
  ROLLED for (uint slot = 0; slot < COPSE_LEAF_KEYS; ++slot) {
    const uint rank = add_sat(first, slot * step);
    made.halves[2 + slot] =
        rank < end ? COPSE_OWN(place_in)(due.link, keys[due.origin], keys[rank]).fraction : 0xFFFF;
  }
  out->head = made.quads[0];
  out->tail.fractions = made.quads[1];
}

APART void fill_bucket(uint i, const global COPSE_WORD* keys, const global uint* rows, uint size,
                       bucket_plan plan, const global job* jobs, const global ulong* starts,
                       uint job_count, global COPSE_OWN(bucket) * parents, uint level_start,
                       uint count, global job_totals* totals, uint level, global job* next_jobs,
                       global ulong* next_sizes, global COPSE_OWN(bucket) * out) {
  uint owner = 0;
  ROLLED for (uint left = job_count; left > 1; left -= left / 2) {
    owner += starts[owner + left / 2] <= i ? left / 2 : 0;
  }
  const job due = jobs[owner];
  const uint number = i - (uint)starts[owner];
  if (i - number + buckets_of(due) > count) {
    return;
  }
  const uint reference = ~(2 * (level_start + i) + due.link.x);
  if (due.link.x == FORK_JOB) {
    const uint begin = due.begin + number * COPSE_LEAF_KEYS;
    write_fractions(keys, due, begin, begin, 1, due.end, out + i);
    if (number == 0) {
      write_fractions(keys, due, reference, begin + COPSE_LEAF_KEYS - 1, COPSE_LEAF_KEYS,
                      due.end - 1, parents + due.place);
    }
    return;
  }
  if (number == 0) {
    parents[due.place].head = (copse_quad)(reference, due.link.yzw);
  }

  const COPSE_WORD first = keys[due.origin];
  const uint begin = bucket_start(keys, due.begin, due.end, due.link, first, number);
  bucket_parts leaf = {{(copse_quad)(begin, ~0U, ~0U, ~0U), (copse_quad)(~0U)}};
  uint held = 0;
  ROLLED for (; held < due.end - begin && held <= plan.leaf_keys; ++held) {
    const COPSE_WORD key = keys[begin + held];
    const COPSE_OWN(place) spot = COPSE_OWN(place_in)(due.link, first, key);
    if (spot.bucket != number) {
      break;
    }
    if (plan.leaf_keys == COPSE_KEY_LEAF_KEYS) {
      leaf.parts[1 + min(held, COPSE_KEY_LEAF_KEYS - 1)] = COPSE_W(copse_bits_from)(key, 0);
    } else {
      leaf.halves[2 + min(held, COPSE_LEAF_KEYS - 1)] = (ushort)spot.fraction;
    }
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

  const uint end = bucket_start(keys, begin, due.end, due.link, first, number + 1);
  out[i].head = (copse_quad)(COPSE_NPOS, 0, begin, end);
  out[i].tail.fractions = 0;
  out[i].tail.first = keys[begin];
  if (next_jobs && COPSE_LESS(keys[begin], keys[end - 1])) {
    const bool forks = plan.leaf_keys == COPSE_LEAF_KEYS && can_fork(due.link, end - begin);
    const job fork = {(copse_quad)(FORK_JOB, due.link.yzw), i, begin, end, due.origin};
    add_job(forks ? fork : link_job(keys, plan, i, begin, end, first), totals + level + 1,
            next_jobs, next_sizes);
  }
}

// One work-item for each bucket of a level, which starts at the bucket `level_start` of the index.
// `starts` has each job's first bucket within the level. `next_jobs` is null on the last level.
kernel void fill_buckets(const global COPSE_WORD* keys, const global uint* rows, uint size,
                         bucket_plan plan, const global job* jobs, const global ulong* starts,
                         uint job_count, global COPSE_OWN(bucket) * parents, uint level_start,
                         uint count, global job_totals* totals, uint level, global job* next_jobs,
                         global ulong* next_sizes, global COPSE_OWN(bucket) * out) {
  if (COPSE_ITEM < count) {
    fill_bucket((uint)COPSE_ITEM, keys, rows, size, plan, jobs, starts, job_count, parents,
                level_start, count, totals, level, next_jobs, next_sizes, out);
  }
}

// A stable radix sort of words with rows. A pass counts the digits in each tile, scans the counts,
// and moves the tiles; the file after this one does the last in the way that suits the device.
// Keys are encoded as they are read, and null `rows` mean that each row is its position.
#include <copse/codec.h>
#include <launch/work_group.h>

#define DIGITS 256
#define PARTS (COPSE_BITS / 32)

// One BRIEF program of 64-bit words serves every short sort of those, or of 32-bit words, which it
// widens as it loads them. `codec` then has this bit.
#define NARROW_WORDS 256
#if defined(BRIEF) && COPSE_BITS == 64
#define NARROW (codec >= NARROW_WORDS)
#define LOAD(words, i) (NARROW ? ((const global uint*)(words))[i] : (words)[i])
#define STORE(words, i, word) \
  (NARROW ? (void)(((global uint*)(words))[i] = (uint)(word)) : (void)((words)[i] = (word)))
#define ENCODED(raw) \
  (NARROW ? copse_encode_32((uint)(raw), codec % NARROW_WORDS) : COPSE_ENCODE(raw, codec))
#define HASH(word) (NARROW ? copse_hash_32((uint)(word)) : copse_hash_64(word))
#else
#define LOAD(words, i) (words)[i]
#define STORE(words, i, word) ((words)[i] = (word))
#define ENCODED(raw) COPSE_ENCODE(raw, codec)
#define HASH COPSE_W(copse_hash)
#endif
#ifdef BRIEF
#define BY_HASH (rule.hash_range != 0)
#endif
#define KEY(i) ENCODED(LOAD(keys, i))

// A digit starts at bit `shift`: of the word, or with BY_HASH of its hash scaled to `hash_range`.
typedef struct {
  uint shift;
  uint hash_range;
} digit_rule;

COPSE_FUNCTION uint digit_of(COPSE_WORD word, digit_rule rule, uint codec) {
  return (BY_HASH ? mul_hi(HASH(word), rule.hash_range) >> rule.shift
                  : COPSE_W(copse_bits_from)(word, rule.shift)) %
         DIGITS;
}

// The number of bits up to the highest in which two words differ.
COPSE_FUNCTION uint distance_of(COPSE_WORD a, COPSE_WORD b) {
  return COPSE_W(copse_width)(COPSE_XOR(a, b));
}

kernel void encode(const global COPSE_WORD* keys, ulong count, uint codec, global COPSE_WORD* out) {
  if (COPSE_ITEM < count) {
    const COPSE_WORD word = KEY(COPSE_ITEM);
    STORE(out, COPSE_ITEM, word);
  }
}

// As `findings` in sort.cpp.
#define UNSORTED 0
#define VARYING_BITS 1
#define NEAREST 5
#define FINDINGS (NEAREST + COPSE_BITS + 1)
// With this many keys, two digits leave too many ties.
#define MANY_KEYS (1U << 20)

typedef struct {
  uint unsorted;
  uint varying[PARTS];
  uint nearest;
} sighting;

// Compares every ITEMS-th key from `begin` on with the one before it.
APART void compare_neighbours(const global COPSE_WORD* restrict keys, uint codec, ulong first,
                              uint begin, uint end, private sighting* restrict seen) {
  for (uint i = begin; i < end; i += ITEMS) {
    const COPSE_WORD before = KEY(first + i);
    const COPSE_WORD key = KEY(first + i + 1);
    seen->unsorted |= COPSE_LESS(key, before);
    COPSE_UNROLL for (uint part = 0; part < PARTS; ++part) {
      seen->varying[part] |= COPSE_W(copse_bits_from)(COPSE_XOR(key, before), 32 * part);
    }
    seen->nearest = min(seen->nearest, distance_of(key, before));
  }
}

// Finds whether any key is out of order, and in which bits the keys differ. Each work-item also
// counts the distance of its nearest pair of neighbours.
GROUP_KERNEL survey(const global COPSE_WORD* keys, uint codec, uint count, uint per_item,
                    global uint* findings) {
  local uint found[FINDINGS];
  local uint conclusive;
  const uint item = get_local_id(0);
  if (item == 0) {
    conclusive = 0;
  }
  for (uint i = item; i < FINDINGS; i += ITEMS) {
    found[i] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint first = (uint)get_group_id(0) * ITEMS * per_item;
  const uint pairs = min(ITEMS * per_item, count - 1 - first);
  sighting seen = {0, {0}, COPSE_BITS};
  // Many narrow keys need every pass if every byte varies, and a glance at most keys shows that.
  const uint glance = PARTS == 1 && count >= MANY_KEYS ? ITEMS : 0;
  compare_neighbours(keys, codec, first, item, min(glance, pairs), &seen);
  if (all(as_uchar4(seen.varying[0]) != (uchar)0) && seen.unsorted) {
    atomic_or(&conclusive, 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (conclusive != 0) {
    seen.varying[0] = ~0U;
    seen.nearest = 0;
  } else {
    compare_neighbours(keys, codec, first, glance + item, pairs, &seen);
  }

  atomic_or(found + UNSORTED, seen.unsorted);
  COPSE_UNROLL for (uint part = 0; part < PARTS; ++part) {
    atomic_or(found + VARYING_BITS + part, seen.varying[part]);
  }
  atomic_inc(found + NEAREST + seen.nearest);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = item; i < FINDINGS; i += ITEMS) {
    if (i < NEAREST) {
      atomic_or(findings + i, found[i]);
    } else if (found[i] != 0) {
      atomic_add(findings + i, found[i]);
    }
  }
}

#if ITEMS == 1
// Runs `loop`, which reads `rule` and `codec`. A BRIEF program has copies of it that test nothing,
// for the passes over encoded words, which are all but the first.
#define WITH_CODEC(fixed_codec, loop)   \
  do {                                  \
    const uint shift = rule.shift;      \
    const digit_rule rule = {shift, 0}; \
    const uint codec = fixed_codec;     \
    loop;                               \
  } while (false)
#if defined(BRIEF) && COPSE_BITS == 64
#define FOR_THIS_PASS(loop)                                \
  if (BY_HASH || codec % NARROW_WORDS != COPSE_VERBATIM) { \
    loop;                                                  \
  } else if (NARROW) {                                     \
    WITH_CODEC(NARROW_WORDS, loop);                        \
  } else {                                                 \
    WITH_CODEC(COPSE_VERBATIM, loop);                      \
  }
#else
#define FOR_THIS_PASS(loop) loop
#endif

APART void count_in_turn(const global COPSE_WORD* restrict keys, uint codec, uint first, uint end,
                         digit_rule rule, private uint* restrict seen) {
  FOR_THIS_PASS(for (uint i = first; i < end; ++i) { ++seen[digit_of(KEY(i), rule, codec)]; });
}
#define COUNTERS private
#else
#define COUNTERS local
#endif

// Each digit has `stride` counts: one for every tile, and zeros up to a multiple of four.
GROUP_KERNEL count_digits(const global COPSE_WORD* restrict keys, uint codec, uint count,
                          digit_rule rule, uint tile, uint stride, global uint* restrict counts) {
  COUNTERS uint seen[DIGITS];
  const uint item = get_local_id(0);
  const uint first = get_group_id(0) * tile;
  const uint filled = min(tile, count - first);
  for (uint digit = item; digit < DIGITS; digit += ITEMS) {
    seen[digit] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#if ITEMS == 1
  count_in_turn(keys, codec, first, first + filled, rule, seen);
#else
  // All the loads come first, so that they wait together.
  COPSE_WORD raw[PER_ITEM];
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    raw[k] = LOAD(keys, first + min(k * ITEMS + item, filled - 1));
  }
  COPSE_UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
    if (k * ITEMS + item < filled) {
      atomic_inc(seen + digit_of(ENCODED(raw[k]), rule, codec));
    }
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint digit = item; digit < DIGITS; digit += ITEMS) {
    counts[digit * stride + get_group_id(0)] = seen[digit];
    for (uint pad = get_num_groups(0); get_group_id(0) == 0 && pad < stride; ++pad) {
      counts[digit * stride + pad] = 0;
    }
  }
}

#if ITEMS != 1
// One work-group for each digit turns its counts into those of the tiles before, and a total.
GROUP_KERNEL scan_digits(global uint* counts, uint stride, global uint* totals) {
  local sum_space space;
  const uint item = get_local_id(0);
  global uint4* own = (global uint4*)(counts + get_group_id(0) * stride);
  const uint share = (stride / 4 + ITEMS - 1) / ITEMS;
  const uint end = min(item * share + share, stride / 4);
  uint4 sums = 0;
  for (uint i = item * share; i < end; ++i) {
    sums += own[i];
  }
  uint sum = (uint)sum_before(&space, sums.x + sums.y + sums.z + sums.w);
  for (uint i = item * share; i < end; ++i) {
    const uint4 four = own[i];
    own[i] = sum + (uint4)(0, four.x, four.x + four.y, four.x + four.y + four.z);
    sum += four.x + four.y + four.z + four.w;
  }
  if (item == ITEMS - 1) {
    totals[get_group_id(0)] = sum;
  }
}
#endif

// Finishes words that are in order but for their `low_bits`: each finds its place among the
// neighbours that share the rest. More than `longest` such stay put, and set `failed` unless they
// are in order.
kernel void settle_ties(const global COPSE_WORD* restrict words, const global uint* restrict rows,
                        uint codec, uint count, uint low_bits, uint longest,
                        global uint* restrict failed, global COPSE_WORD* restrict moved_words,
                        global uint* restrict moved_rows) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const uint i = (uint)COPSE_ITEM;
  const COPSE_WORD word = LOAD(words, i);
  const uint row = rows[i];
  const uint lowest = sub_sat(i, longest);
  const uint highest = min(add_sat(i, longest), count - 1);
  uint first = i;
  uint last = i;
  uint place = i;
  bool crowded = (i - lowest == longest && distance_of(LOAD(words, lowest), word) <= low_bits) ||
                 (highest - i == longest && distance_of(LOAD(words, highest), word) <= low_bits);
  if (!crowded) {
    for (; first > lowest && distance_of(LOAD(words, first - 1), word) <= low_bits; --first) {
      place -= COPSE_LESS(word, LOAD(words, first - 1)) ? 1 : 0;
    }
    for (; last < highest && distance_of(LOAD(words, last + 1), word) <= low_bits; ++last) {
      place += COPSE_LESS(LOAD(words, last + 1), word) ? 1 : 0;
    }
    crowded = last - first >= longest;
  }
  if (crowded) {
    place = i;
    if (i != 0 && COPSE_LESS(word, LOAD(words, i - 1))) {
      atomic_or(failed, 1);
    }
  }
  STORE(moved_words, place, word);
  moved_rows[place] = row;
}

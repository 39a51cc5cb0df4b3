// Finds the place of a string among distinct strings in order, through a tree that needs no
// pointers. Key i has the position i + 1. A node spans nine steps of positions, and has the eight
// keys between those steps. A leaf's step is 1, and a parent's is nine times its children's. The
// nodes lie level by level, and `starts` has the first of each level, from the root down.
//
// A search that reaches a node lies between the two keys that bound its span, so it starts with the
// bytes which those two share. Their number is the node's depth. The node keeps only a head of each
// key: the next seven bytes. A whole key is read only if its head equals the query's.
#include <column/prefetch.h>
#include <column/text.h>

#define HEAD_BYTES 7
// After its bytes, a head has four bits that count them, or are one of these. Four bits are spare.
#define GOES_ON 8U
#define PAST_PREFIX 9U
#define SPARE 15UL
#define NO_KEY (~SPARE)

// A GPU's time goes by its scattered loads, so a search takes only two from a node. The first gives
// heads 2 and 5, which choose the second: 0 and 1, 3 and 4, or 6 and 7.
#define SLOT_OF(k) ((k) % 3 == 2 ? (k) / 3 : (k) + 2 - (k) / 3)
// The spare bits of the first two say how much deeper the node is than the root. If they are all
// set, its depth is in `depths`.
#define FAR_DEEPER 255UL

typedef struct {
  const global ulong* characters;
  ulong at;
  ulong length;
} stretch;

#define INLINED COPSE_FUNCTION __attribute__((always_inline))

INLINED stretch string_at(const global ulong* characters, const global ulong* offsets, ulong i) {
  const stretch own = {characters, offsets[i], offsets[i + 1] - offsets[i]};
  return own;
}

// Heads have the order of their strings. If `past`, the string stands for the end of all that start
// with it.
INLINED ulong head_of(stretch text, ulong depth, bool past) {
  const uint left = (uint)min(text.length - depth, (ulong)GOES_ON);
  const ulong bytes =
      first_highest(bytes_at(text.characters, text.at + depth, min(left, (uint)HEAD_BYTES)));
  return past && left != GOES_ON ? bytes | (~0UL >> 8 * left & ~0xFFUL) | PAST_PREFIX << 4
                                 : bytes | left << 4;
}

// Whether the key is less than the query (-1), equal (0) or greater (1), by the bytes from `start`
// up to `end`. Neither ends before `start`.
INLINED int order_of(stretch key, stretch query, ulong start, ulong end, bool past) {
  const ulong shorter = min(min(key.length, query.length), end);
  ROLLED for (ulong done = start; done < shorter; done += 8) {
    const ulong own = bytes_at(key.characters, key.at + done, shorter - done);
    const ulong other = bytes_at(query.characters, query.at + done, shorter - done);
    if (own != other) {
      return first_highest(own) < first_highest(other) ? -1 : 1;
    }
  }
  if (shorter == end) {
    return 0;
  }
  return key.length < query.length || past ? -1 : key.length > query.length;
}

#define KEYS const global ulong *restrict characters, const global ulong *restrict offsets

COPSE_FUNCTION ulong shared_by(KEYS, ulong one, ulong other) {
  const stretch a = string_at(characters, offsets, one);
  const stretch b = string_at(characters, offsets, other);
  return common_length(characters, a.at, characters, b.at, min(a.length, b.length));
}

// Fills one level, after those above it. There is at least one key.
kernel void fill_level(KEYS, uint size, uint step, uint start, uint count, global ulong* nodes,
                       global ulong* depths) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const ulong before = COPSE_ITEM * 9 * step;
  const ulong after = before + 9UL * step;
  // A span at an end has no key on that side, so it skips only what all keys share.
  const bool is_bounded = before != 0 && after <= size;
  const ulong depth = is_bounded || start == 0
                          ? shared_by(characters, offsets, is_bounded ? before - 1 : 0,
                                      is_bounded ? after - 1 : size - 1)
                          : depths[0];
  const ulong deeper = start == 0 ? 0 : min(depth - depths[0], FAR_DEEPER);
  depths[start + COPSE_ITEM] = depth;
  ROLLED for (uint k = 0; k < 8; ++k) {
    const ulong position = before + (k + 1UL) * step;
    const uint slot = SLOT_OF(k);
    nodes[8 * (start + COPSE_ITEM) + slot] =
        (position > size ? NO_KEY
                         : head_of(string_at(characters, offsets, position - 1), depth, false)) |
        (deeper >> 4 * slot & SPARE);
  }
}

#define TREE                                                    \
  uint size, uint top_step, const global uint *restrict starts, \
      const global ulong2 *restrict nodes, const global ulong *restrict depths
#define FOUND 0x80000000U

// From a node's number in its level to that of its child, or to FOUND and the number of an equal
// key. The child of a leaf is the number of keys that are less.
INLINED uint descend(KEYS, const global ulong2* node, const global ulong* own_depth, ulong common,
                     uint number, uint step, stretch query, bool past) {
  const ulong2 first = node[0];
  const ulong deeper = (first.x & SPARE) | (first.y & SPARE) << 4;
  const ulong depth = deeper == FAR_DEEPER ? *own_depth : common + deeper;
  const ulong head = head_of(query, depth, past);
  const ulong2 thirds = first & ~SPARE;
  const uint third = (thirds.x < head) + (thirds.y < head);
  const ulong2 pair = node[1 + third];
  uint low = 3 * third + (pair.x < head) + (pair.y < head);
  if (thirds.x != head && thirds.y != head && pair.x != head && pair.y != head) {
    return number * 9 + low;
  }
  const bool goes_on = (uchar)head == GOES_ON << 4;
  uint high = low + 1;
  ROLLED while (goes_on && high < 8 &&
                (((const global ulong*)node)[SLOT_OF(high)] & ~SPARE) == head) {
    ++high;
  }
  ROLLED while (low != high) {
    const uint middle = (low + high) / 2;
    const uint key = (number * 9 + middle + 1) * step - 1;
    const int order = goes_on ? order_of(string_at(characters, offsets, key), query,
                                         depth + HEAD_BYTES, ULONG_MAX, past)
                              : 0;
    if (order == 0) {
      return FOUND | key;
    }
    low = order < 0 ? middle + 1 : low;
    high = order < 0 ? high : middle;
  }
  return number * 9 + low;
}

// A CPU takes SHARE queries through each level together, so that their cache misses overlap.
APART void code_share(KEYS, TREE, const global ulong* restrict asked,
                      const global ulong* restrict asked_offsets, ulong first, uint count,
                      bool past, global uint* restrict codes) {
  stretch queries[SHARE];
  uint numbers[SHARE];
  bool is_open[SHARE];
  const ulong common = depths[0];
  for (uint k = 0; k < count; ++k) {
    queries[k] = string_at(asked, asked_offsets, first + k);
    const int order = order_of(string_at(characters, offsets, 0), queries[k], 0, common, past);
    is_open[k] = order == 0;
    numbers[k] = order < 0 ? size : 0;
  }
  ROLLED for (uint step = top_step; step != 0; step /= 9, ++starts) {
    for (uint k = 0; k < count; ++k) {
      if (is_open[k]) {
        const ulong at = *starts + numbers[k];
        numbers[k] = descend(characters, offsets, nodes + 4 * at, depths + at, common, numbers[k],
                             step, queries[k], past);
        is_open[k] = numbers[k] < FOUND;
#if SHARE > 1
        request_line(nodes + (is_open[k] && step != 1 ? 4UL * (starts[1] + numbers[k]) : 0));
#endif
      }
    }
  }
  for (uint k = 0; k < count; ++k) {
    codes[first + k] = rotate(numbers[k], 1U);
  }
}

// Twice the number of keys that are less, and one more if a key is equal.
kernel void place_strings(KEYS, TREE, const global ulong* restrict asked,
                          const global ulong* restrict asked_offsets, ulong count, uint past,
                          global uint* restrict codes) {
  const ulong first = COPSE_ITEM * SHARE;
  if (first < count) {
    code_share(characters, offsets, size, top_step, starts, nodes, depths, asked, asked_offsets,
               first, SHARE == 1 ? 1 : (uint)min(count - first, (ulong)SHARE), past != 0, codes);
  }
}

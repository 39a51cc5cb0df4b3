// Gathers strings that are short enough for a work-item to copy one.
#include <algorithms/stretches.h>
#include <column/text.h>
#include <copse/query.h>

// Without `offsets`, each string lies in 16 bytes, of which the last is its length. Without `rows`,
// the strings come in order.
#define STRINGS                                                                              \
  const global ulong *restrict offsets, const global ulong *restrict characters, ulong size, \
      const global uint *restrict rows

// Where the string at a row starts, and its length. Past the end, it is empty.
COPSE_FUNCTION ulong2 string_at(STRINGS, uint row) {
  if (row >= size || row == COPSE_NPOS) {
    return 0;
  }
  return offsets ? (ulong2)(offsets[row], offsets[row + 1UL] - offsets[row])
                 : (ulong2)(16UL * row, characters[2UL * row + 1] >> 56);
}

// For each stretch of the rows, the sum of their lengths and the largest, up to 2^32 - 1.
GROUP_KERNEL measure_text(STRINGS, stretches all, global ulong2* restrict measures) {
  local sum_space space;
  local uint longest;
  if (get_local_id(0) == 0) {
    longest = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const stretch own = OWN_STRETCH(all);
  ulong sum = 0;
  ulong most = 0;
  EACH_STEP {
    uint wanted[ABREAST];
    EACH_SINGLY { wanted[k] = !IS_ROW ? COPSE_NPOS : rows ? rows[ROW] : ROW; }
    EACH_SINGLY {
      const ulong length = string_at(offsets, characters, size, rows, wanted[k]).y;
      sum += length;
      most = max(most, length);
    }
  }
  atomic_max(&longest, (uint)min(most, (ulong)UINT_MAX));
  barrier(CLK_LOCAL_MEM_FENCE);
  sum += sum_before(&space, sum);
  if (get_local_id(0) == ITEMS - 1) {
    measures[get_group_id(0)] = (ulong2)(sum, longest);
  }
}

// Writes the bytes of a word from `first` to before `end`.
COPSE_FUNCTION void store_bytes(global uchar* word, ulong bytes, uint first, uint end) {
  ROLLED for (uint k = first; k < end; ++k) { word[k] = (uchar)(bytes >> 8 * k); }
}

// A GPU puts a string for each work-item end to end in `staged`, which has room for the longest and
// 24 more bytes, and writes them as whole words.
GROUP_KERNEL copy_text(STRINGS, stretches all, const global ulong2* restrict measures,
                       local uint* staged, uint staged_size, global ulong* restrict new_offsets,
                       global uchar* restrict copies) {
  const uint item = get_local_id(0);
  const stretch own = OWN_STRETCH(all);
  ulong done = 0;
  ROLLED for (uint group = item; group < get_group_id(0); group += ITEMS) {
    done += measures[group].x;
  }
  if (own.first == 0) {
    new_offsets[0] = 0;
  }
#if ITEMS == 1
  const ulong end = done + measures[get_group_id(0)].x;
  ROLLED for (uint i = own.first; i <= own.last; ++i) {
    const ulong2 text = string_at(offsets, characters, size, rows, rows ? rows[i] : i);
    ROLLED for (ulong k = 0; k < text.y; k += 8) {
      const ulong bytes = bytes_at(characters, text.x + k, text.y - k);
      // The next string overwrites the surplus.
      if (done + k + 8 <= end) {
        vstore8(as_uchar8(bytes), 0, copies + done + k);
      } else {
        store_bytes(copies + done + k, bytes, 0, (uint)(end - done - k));
      }
    }
    done += text.y;
    new_offsets[i + 1] = done;
  }
#else
  local sum_space space;
  local ulong total;
  ROLLED for (uint k = item; k < staged_size; k += ITEMS) { staged[k] = 0; }
  done += sum_before(&space, done);
  if (item == ITEMS - 1) {
    total = done;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  done = total;
  uint next = own.first > own.last ? COPSE_NPOS : rows ? rows[own.first] : own.first;
  ROLLED for (uint tile = own.first - item; tile <= own.last; tile += ITEMS) {
    const uint i = tile + item;
    const ulong2 text = string_at(offsets, characters, size, rows, next);
    next = i + ITEMS > own.last ? COPSE_NPOS : rows ? rows[i + ITEMS] : i + ITEMS;
    const uint length = (uint)text.y;
    ulong bytes = bytes_at(characters, text.x, length);
    ulong later = bytes_at(characters, text.x + 8, sub_sat(length, 8U));
    const uint before = (uint)sum_before(&space, length);
    if (i <= own.last) {
      new_offsets[i + 1] = done + before + length;
    }
    if (item == ITEMS - 1) {
      total = before + length;
    }
    const uint skipped = (uint)done % 8;
    const uint shift = (skipped + before) % 4 * 8;
    ROLLED for (uint k = 0; k < length; k += 8) {
      local uint* word = staged + (skipped + before + k) / 4;
      atomic_or(word, (uint)bytes << shift);
      atomic_or(word + 1, (uint)(bytes >> (32 - shift)));
      if (shift != 0) {
        atomic_or(word + 2, (uint)(bytes >> (64 - shift)));
      }
      bytes = later;
      later = bytes_at(characters, text.x + k + 16, sub_sat(length, k + 16));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint end = skipped + (uint)total;
    global uchar* out = copies + (done - skipped);
    ROLLED for (uint at = 8 * item; at < end; at += 8 * ITEMS) {
      const ulong word = upsample(staged[at / 4 + 1], staged[at / 4]);
      staged[at / 4] = staged[at / 4 + 1] = 0;
      // The words at both ends are shared with other tiles.
      if (at < skipped || at + 8 > end) {
        store_bytes(out + at, word, sub_sat(skipped, at), min(8U, end - at));
      } else {
        *(global ulong*)(out + at) = word;
      }
    }
    done += end - skipped;
  }
#endif
}

// Puts stretches of bytes end to end.
#include <algorithms/expand.h>
#include <column/text.h>
#include <copse/query.h>
#include <launch/shares.h>

// In place of a stretch's start.
#define FALLBACK ULONG_MAX

kernel void measure_strings(const global ulong* offsets, ulong size, const global uint* rows,
                            ulong count, ulong fallback_length, global ulong* starts,
                            global ulong* lengths) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong row = rows[i];
    const bool present = row < size && row != COPSE_NPOS;
    starts[i] = present ? offsets[row] : FALLBACK;
    lengths[i] = present ? offsets[row + 1] - offsets[row] : fallback_length;
  }
}

// A work-item writes COPSE_TEXT_SHARE words of the result, so that a long stretch is shared out.
kernel void join_stretches(const global ulong* characters, const global ulong* fallback,
                           const global ulong* starts, const global ulong* offsets, ulong count,
                           ulong bytes, global ulong* joined) {
  ulong at = COPSE_ITEM * COPSE_TEXT_SHARE * 8;
  const ulong end = min(at + COPSE_TEXT_SHARE * 8, bytes);
  if (at >= end) {
    return;
  }
  ulong word = 0;
  ROLLED for (ulong stretch = 0; at < end;) {
    stretch = next_range(offsets, count, at, stretch);
    const ulong length = min(8 - at % 8, offsets[stretch + 1] - at);
    const ulong start = starts[stretch];
    const ulong within = at - offsets[stretch];
    word |= (start == FALLBACK ? bytes_at(fallback, within, length)
                               : bytes_at(characters, start + within, length))
            << at % 8 * 8;
    at += length;
    if (at % 8 == 0 || at == end) {
      joined[(at - 1) / 8] = word;
      word = 0;
    }
  }
}

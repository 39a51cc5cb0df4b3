// Copies the marked elements of a column, end to end.
#include <algorithms/row_shares.h>
#include <algorithms/select.h>

#if ITEMS == 1
// A CPU visits only the marks.
#define COMPACT(element)                                                                       \
  global element* next = (global element*)results + starts[tile.first / 64];                   \
  ROLLED for (ulong row = tile.first; row < tile.first + tile.filled; row += 64) {             \
    ROLLED for (ulong left = marks[row / 64]; left != 0; left &= left - 1) {                   \
      *next++ = ((const global element*)elements)[first + row + popcount(~left & (left - 1))]; \
    }                                                                                          \
  }
#else
// A GPU reads all elements, so that those loads need not wait for the marks.
#define COMPACT(element)                                            \
  element own[SHARE];                                               \
  EACH { own[k] = ((const global element*)elements)[first + ROW]; } \
  EACH {                                                            \
    if (places[k] != UINT_MAX) {                                    \
      ((global element*)results)[places[k]] = own[k];               \
    }                                                               \
  }
#endif

// The column starts at the position `first` of its buffer, and its elements have `width` bytes.
GROUP_KERNEL compact(const global void* restrict elements, ulong first, uint width, ulong count,
                     const global ulong* restrict marks, const global ulong* restrict starts,
                     global void* restrict results) {
  if (COPSE_GROUP * SHARE * ITEMS >= count) {
    return;
  }
  const row_tile tile = OWN_TILE(count);
#if ITEMS != 1
  uint places[SHARE];
  EACH {
    places[k] = (uint)marked_before(marks, starts, ROW) | (is_marked(marks, ROW) ? 0 : UINT_MAX);
  }
#endif
  if (width == 8) {
    COMPACT(ulong)
  } else if (width == 4) {
    COMPACT(uint)
  } else if (width == 1) {
    COMPACT(uchar)
  } else if (width == 2) {
    COMPACT(ushort)
  } else {
    COMPACT(ulong2)
  }
}

// The arguments of a kernel that moves up to COPSE_MOST_MOVED columns at once.
#ifndef COPSE_SEVERAL_COLUMNS_H
#define COPSE_SEVERAL_COLUMNS_H

#include <copse/query.h>
#include <launch/shares.h>

// As in gather_columns.cpp.
typedef struct {
  // Of an element: 1, 2, 4 or 8; or 0 for a column that is not there.
  uint bytes[COPSE_MOST_MOVED];
  // The element for the row `npos`.
  uint fallbacks[COPSE_MOST_MOVED];
  // Its first byte in a record.
  uint places[COPSE_MOST_MOVED];
} column_shapes;

#define SEVERAL(type, name)                                                                       \
  type* restrict name##0, type* restrict name##1, type* restrict name##2, type* restrict name##3, \
      type* restrict name##4, type* restrict name##5
#define LISTED(name) \
  { name##0, name##1, name##2, name##3, name##4, name##5 }
#define EACH_COLUMN COPSE_UNROLL for (uint c = 0; c < COPSE_MOST_MOVED; ++c)

COPSE_FUNCTION ulong load_element(const global void* elements, ulong i, uint bytes) {
  return bytes == 4   ? ((const global uint*)elements)[i]
         : bytes == 8 ? ((const global ulong*)elements)[i]
         : bytes == 1 ? ((const global uchar*)elements)[i]
         : bytes == 2 ? ((const global ushort*)elements)[i]
                      : 0;
}

COPSE_FUNCTION void store_element(global void* elements, ulong i, uint bytes, ulong value) {
  if (bytes == 4) {
    ((global uint*)elements)[i] = (uint)value;
  } else if (bytes == 8) {
    ((global ulong*)elements)[i] = value;
  } else if (bytes == 1) {
    ((global uchar*)elements)[i] = (uchar)value;
  } else if (bytes == 2) {
    ((global ushort*)elements)[i] = (ushort)value;
  }
}

#endif

// Fetches the same rows of several columns, whose reads then wait together.
#include <algorithms/several_columns.h>

kernel void gather_columns(SEVERAL(const global void, source), ulong size, column_shapes shapes,
                           const global uint* restrict rows, ulong count,
                           SEVERAL(global void, target)) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const global void* sources[] = LISTED(source);
  global void* targets[] = LISTED(target);
  const uint row = rows[COPSE_ITEM];
  ulong values[COPSE_MOST_MOVED];
  EACH_COLUMN {
    values[c] = row < size ? load_element(sources[c], row, shapes.bytes[c]) : shapes.fallbacks[c];
  }
  EACH_COLUMN { store_element(targets[c], COPSE_ITEM, shapes.bytes[c], values[c]); }
}

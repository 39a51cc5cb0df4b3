// The slots of a dictionary's table, which table.cl describes.
#ifndef COPSE_SLOTS_H
#define COPSE_SLOTS_H

#define EMPTY 0xFFFFFFFFU

// As in code_table.hpp.
typedef struct {
  uint capacity;
  uint mask;
  uint size;
} table_shape;

#endif

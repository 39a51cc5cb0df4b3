// The slots of a dictionary's table, which table.cl describes.
#ifndef COPSE_SLOTS_H
#define COPSE_SLOTS_H

#include <copse/dictionary.h>

#define EMPTY COPSE_EMPTY_SLOT

typedef copse_table_shape table_shape;

#endif

// Answers are written as `uint`, or if they are `wide`, as `long` with -1 for npos.
#include <copse/portable.h>

COPSE_FUNCTION void write_row(global uint* rows, uint wide, ulong place, uint row) {
  if (wide) {
    ((global long*)rows)[place] = (long)(row + 1) - 1;
  } else {
    rows[place] = row;
  }
}

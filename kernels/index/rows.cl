// Checks the rows that a user gives to an index.
#include <copse/query.h>

// Sets bit 0 of `findings` if a row is npos, and bit 1 if one is not its position.
kernel void survey_rows(const global uint* rows, ulong count, uint per_item,
                        global uint* findings) {
  uint found = 0;
  ulong i = COPSE_GROUP * get_local_size(0) * per_item + get_local_id(0);
  for (uint k = 0; k < per_item && i < count; ++k, i += get_local_size(0)) {
    found |= (rows[i] == COPSE_NPOS ? 1 : 0) | (rows[i] != i ? 2 : 0);
  }
  if (found != 0) {
    atomic_or(findings, found);
  }
}

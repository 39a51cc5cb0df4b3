// Brings the rows that `take` is given to 32 bits.
#include <column/numbers.h>
#include <copse/query.h>

// -1 becomes `npos`, and any other number that is not a row below `size` becomes `size`.
kernel void narrow_rows(const global void* numbers, ulong count, uint type, uint size,
                        global uint* rows) {
  if (COPSE_ITEM < count) {
    const ulong number = load_number(numbers, COPSE_ITEM, type);
    rows[COPSE_ITEM] =
        is_signed(type) && number == ULONG_MAX ? COPSE_NPOS : (uint)min(number, (ulong)size);
  }
}

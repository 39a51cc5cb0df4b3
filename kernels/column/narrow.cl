// Makes whole the columns that have crossed the bus in a narrow form.
#include <column/numbers.h>
#include <launch/work_group.h>

kernel void widen_distances(const global void* distances, ulong count, uint narrow_type, ulong base,
                            uint type, global void* numbers) {
  if (COPSE_ITEM < count) {
    store_number(numbers, COPSE_ITEM, type, base + load_number(distances, COPSE_ITEM, narrow_type));
  }
}

// Each is a position and a number.
kernel void place_outliers(const global ulong2* outliers, ulong count, uint type,
                           global void* numbers) {
  if (COPSE_ITEM < count) {
    store_number(numbers, outliers[COPSE_ITEM].x, type, outliers[COPSE_ITEM].y);
  }
}

// A record of `width` bytes has a string's length, and then its bytes. A work-group takes a `block`
// of them, and `starts` has the bytes before each block.
GROUP_KERNEL unpack_strings(const global uchar* restrict records, ulong count, uint width,
                            uint block, const global ulong* restrict starts,
                            global ulong* restrict offsets, global uchar* restrict characters) {
  local sum_space space;
  const ulong first = min(COPSE_GROUP * block + get_local_id(0) * (block / ITEMS), count);
  const ulong end = min(first + block / ITEMS, count);
  uint bytes = 0;
  ROLLED for (ulong i = first; i < end; ++i) { bytes += records[i * width]; }
  ulong at = sum_before(&space, bytes) + (first < end ? starts[COPSE_GROUP] : 0);
  ROLLED for (ulong i = first; i < end; ++i) {
    const global uchar* record = records + i * width;
    offsets[i] = at;
    ROLLED for (uint k = 0; k < record[0]; ++k) { characters[at++] = record[1 + k]; }
    if (i + 1 == count) {
      offsets[count] = at;
    }
  }
}

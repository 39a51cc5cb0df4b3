// Makes and applies masks, which have a byte for each row.
#include <column/numbers.h>
#include <launch/work_group.h>

// Flags the numbers that are `wanted`, or the others unless `equal`.
kernel void flag_equal(const global void* numbers, ulong count, uint type, ulong wanted, uint equal,
                       global uchar* flags) {
  if (COPSE_ITEM < count) {
    flags[COPSE_ITEM] = (load_number(numbers, COPSE_ITEM, type) == wanted) == (equal != 0);
  }
}

// Raises `largest` to the largest of a mask's bytes, or if `wide` of rows. Each work-item takes
// `share` of them.
GROUP_KERNEL find_largest(const global void* numbers, ulong count, uint wide, uint share,
                          volatile global uint* largest) {
  const ulong first = COPSE_GROUP * ITEMS * share;
  const ulong end = min(first + ITEMS * share, count);
  uint most = 0;
  for (ulong i = first + get_local_id(0); i < end; i += ITEMS) {
    most = max(most, wide ? ((const global uint*)numbers)[i] : ((const global uchar*)numbers)[i]);
  }
  local uint shared;
  shared = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_max(&shared, most);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && shared > *largest) {
    atomic_max(largest, shared);
  }
}

kernel void overwrite(const global void* numbers, ulong count, uint type, const global uchar* flags,
                      ulong bits, global void* results) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong number = load_number(numbers, i, type);
    store_number(results, i, type, flags[i] != 0 ? bits : number);
  }
}

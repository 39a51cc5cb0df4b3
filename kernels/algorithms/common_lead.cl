// One lead for all groups, where that loses no bit of any float.
#include <algorithms/fixed_point.h>
#include <launch/work_group.h>

// Raises `bounds` to the largest lead, and to the complement of the least that is not a zero's.
GROUP_KERNEL bound_leads(const global void* numbers, ulong first, const global uchar* nulls,
                         ulong first_null, uint count, uint chunk, uint type, global uint* bounds) {
  local uint found[2];
  const uint item = get_local_id(0);
  if (item == 0) {
    found[0] = found[1] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint end = min((uint)get_group_id(0) * chunk + chunk, count);
  uint2 own = 0;
  for (uint i = get_group_id(0) * chunk + item; i < end; i += ITEMS) {
    const ulong number = type == COPSE_F32 ? load_number(numbers, first + i, COPSE_F32)
                                           : load_number(numbers, first + i, COPSE_F64);
    const uint lead = lead_of(number, type);
    const bool counts = (number & (sign_bit(type) - 1)) != 0 && !(nulls && nulls[first_null + i]);
    own = counts ? max(own, (uint2)(lead, ~lead)) : own;
  }
  atomic_max(found, own.x);
  atomic_max(found + 1, own.y);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    atomic_max(bounds, found[0]);
    atomic_max(bounds + 1, found[1]);
  }
}

kernel void share_lead(uint lead, uint groups, global uint* leads) {
  if (COPSE_ITEM < groups) {
    leads[COPSE_ITEM] = lead;
  }
}

#include <copse/device.h>

kernel void look_up(global const copse_sorted_index_u32* index, global const uint* keys,
                    global copse_row* rows) {
  rows[get_global_id(0)] = copse_sorted_index_u32_find(index, keys[get_global_id(0)]);
}

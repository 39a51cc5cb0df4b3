#include <copse/device.h>

// INDEX and FIND name a container's type and its search, such as copse_bst_u32_find.
kernel void user_find(global const INDEX* index, global const uint* queries, global uint* answers,
                      uint count) {
  const size_t i = get_global_id(0);
  if (i < count) {
    answers[i] = FIND(index, queries[i]);
  }
}

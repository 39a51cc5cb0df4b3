kernel void square(global const float* input, global float* output, uint count) {
  const size_t i = get_global_id(0);
  if (i < count) {
    output[i] = input[i] * input[i];
  }
}

// Each work-item loads one value into the tile, and squares the one that its mirror image loaded.
kernel void square_through_tile(global const float* input, global float* output, local float* tile,
                                uint count) {
  const size_t i = get_global_id(0);
  tile[get_local_id(0)] = i < count ? input[i] : 0;
  // Surplus work-items must reach the barrier too, so they cannot return early.
  barrier(CLK_LOCAL_MEM_FENCE);

  const size_t mirror = get_local_size(0) - 1 - get_local_id(0);
  const size_t target = i - get_local_id(0) + mirror;
  if (target < count) {
    output[target] = tile[mirror] * tile[mirror];
  }
}

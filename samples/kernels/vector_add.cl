// A program's files are compiled as one unit, so weighted_sum.cl needs no header.

kernel void add(global const int* a, global const int* b, global int* sums, uint count) {
  const size_t i = get_global_id(0);
  if (i < count) {
    sums[i] = weighted_sum(a[i], b[i]);
  }
}

kernel void add_2d(global const int* a, global const int* b, global int* sums, uint width,
                   uint height) {
  const size_t x = get_global_id(0);
  const size_t y = get_global_id(1);
  if (x < width && y < height) {
    const size_t i = y * width + x;
    sums[i] = weighted_sum(a[i], b[i]);
  }
}

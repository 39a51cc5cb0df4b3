// Copies `count` units of 1, 4 or 16 bytes, between the byte offsets `from` and `to`.
kernel void copy_units(const global uchar* source, ulong from, global uchar* target, ulong to,
                       ulong count, uint unit) {
  const ulong i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  if (i >= count) {
    return;
  }
  if (unit == 16) {
    ((global uint4*)(target + to))[i] = ((const global uint4*)(source + from))[i];
  } else if (unit == 4) {
    ((global uint*)(target + to))[i] = ((const global uint*)(source + from))[i];
  } else {
    target[to + i] = source[from + i];
  }
}

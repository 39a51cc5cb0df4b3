// Each filter has one work-item for each row of its column.

kernel void equal_to(global const uint* values, uint wanted, global uchar* flags) {
  flags[get_global_id(0)] = values[get_global_id(0)] == wanted;
}

kernel void between(global const uint* values, uint first, uint last, global uchar* flags) {
  const uint value = values[get_global_id(0)];
  flags[get_global_id(0)] = first <= value && value <= last;
}

// In hundredths of a cent, so that sums are exact.
kernel void net_price(global const uint* lines, global const uint* cents,
                      global const uint* percent_off, global ulong* prices) {
  const uint line = lines[get_global_id(0)];
  prices[get_global_id(0)] = (ulong)cents[line] * (100 - percent_off[line]);
}

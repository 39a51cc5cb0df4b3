kernel void describe(global uint* rows) {
  global uint* row = rows + 8 * get_global_id(0);
  row[0] = get_global_id(0);
  row[1] = get_global_size(0);
  row[2] = get_work_dim();
  row[3] = get_local_id(0);
  row[4] = get_local_size(0);
  row[5] = get_group_id(0);
  row[6] = get_num_groups(0);
  row[7] = 9999999;
}

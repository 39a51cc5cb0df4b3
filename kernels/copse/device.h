// Copse's indexes inside your own kernels.
//
//   #include <copse/device.h>
//   kernel void tag(global const copse_hash_table_u64* table, global const ulong* keys,
//                   global copse_row* rows) {
//     rows[get_global_id(0)] = copse_hash_table_u64_find(table, keys[get_global_id(0)]);
//   }
//
// An index's type is copse_<index>_<key>. <index> is the name of its class in C++. <key>
// is u32, i32, u64, i64, f32 or f64; or two of them, such as u32_i64, for the struct
// copse_pair_u32_i64 with the members first and second. Its functions are <type>_<name>:
//
//   every index      size(index), find(index, key), contains(index, key)
//   ordered indexes  floor(index, key), ceiling(index, key), count_range(index, low, high)
//   sorted_index     lower_bound(index, key), upper_bound(index, key), count(index, key),
//                    key_at(index, rank), row_at(index, rank)
//   interval_index   only size(index), count_overlaps(index, low, high), innermost(index, point)
//
// A dictionary of numbers is copse_dictionary_<column>_<column>..., as in
// copse_dictionary_i32_i32_i32, and its find takes a number for each column:
//
//   size(dictionary), find(dictionary, x, y, z)      the key's code, or COPSE_NPOS
//
// A point_index is copse_point_index_<f32 or f64>_<dimensions>, and a query is a private array:
//
//   size(index), count_within(index, query, radius)
//   nearest(index, query, max_distance, &distance)   its row, or COPSE_NPOS
//   <type>_walk walk = <type>_within(index, query, radius);
//   while (<type>_next(&walk, &row, &distance)) ...   each point within the radius, in no order
//
// key_at and row_at give the entry at a position in key order; past the end, zero and COPSE_NPOS.
// The rest answer as the members of the same names do on the host. Other names that start with
// copse_ or COPSE_ are internal.
#ifndef COPSE_DEVICE_H
#define COPSE_DEVICE_H

#include <copse/query.h>

// Written by copse::program, with only the types that the program names.
#include <copse/instances.h>

#endif

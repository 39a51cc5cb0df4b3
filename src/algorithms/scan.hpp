#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <copse/reduce.hpp>

#include "algorithms/overflow_check.hpp"
#include "launch/library_program.hpp"
#include "memory/region.hpp"

namespace copse::detail {

/// `count` numbers of one type, on the device.
struct number_column {
  region elements;
  std::size_t count;
  scalar type;
};

/// Of a sum, a minimum or a maximum.
constexpr scalar result_of(scalar type, operation wanted) {
  using enum scalar;
  if (wanted != operation::sum || type == f32 || type == f64) {
    return type;
  }
  return type == i8 || type == i16 || type == i32 || type == i64 ? i64 : u64;
}

/// The defines that fit a kernel to the type and the operation, if the column is worth a build.
std::vector<library_program::number> fitting_for(const number_column& numbers, operation wanted);

/// Writes `length` sums, each of the numbers before its position. `length` is the count or one
/// more, and `sums` may be the numbers' own memory. Integers wrap, which raises the `check`. Only
/// enqueues.
void exclusive_scan(const number_column& numbers, const region& sums, std::size_t length,
                    const overflow_check* check = nullptr);

/// Writes one more sum than there are numbers. If one may not fit its type, it blocks, and throws
/// `overflow_error` if one does not.
void checked_scan(const number_column& numbers, const region& sums, const data_type& of_sums);

/// Replaces each of `count` 64-bit values by the sum of those before it. Only enqueues.
void exclusive_scan(const region& values, std::size_t count);

/// The same, and puts their total in the place after them, waits, and gives it.
std::uint64_t scan_with_total(const region& values, std::size_t count);

/// How many numbers make a tile.
std::size_t reduction_tile(const device_info& device);

/// What `reduce_tiles` gives for a sum of `i64` that may have wrapped, or that has this in it.
inline constexpr std::int64_t doubtful_sum = INT64_MIN;

/// Writes the result of each tile, or the identity if there are no numbers.
/// Gives how many it wrote. Only enqueues.
std::size_t reduce_tiles(const number_column& numbers, operation wanted, const region& results);

/// The same again and again, until it writes one result. Only enqueues.
void reduce_to_one(number_column numbers, operation wanted, const region& result);

}  // namespace copse::detail

#pragma once

// For a face in which columns of different types meet. Every call only enqueues.

#include <array>
#include <cstdint>
#include <span>

#include <copse/detail/typed_column.hpp>

namespace copse::detail {

struct converted_part {
  typed_column numbers;
  scalar to;
  /// Whether only 0 and 1 count as exact.
  bool to_bool = false;
  /// A change of unit: the numbers are multiplied or divided by both factors.
  bool divides = false;
  std::array<std::uint64_t, 2> factors{1, 1};
};

/// Which key stands for one that the new type may lack. kernels/algorithms/convert.cl has the
/// signs.
enum class rounding : std::int32_t { below = -2, floor, exact, ceiling, above };

struct converted_keys {
  buffer keys;
  /// A byte for each key: 1 if there is no such key. It is then a neighbour, or an end of the type.
  buffer missed;
};

/// One part gives numbers, and two give pairs. Values compare exactly, in the order of keys.
converted_keys convert(const context& device, std::span<const converted_part> parts, rounding way);

std::array<buffer, 2> split_pairs(const context& device, const typed_column& pairs);

/// A byte for each row: 1 if its left key is greater. Both have one type.
buffer flag_greater(const context& device, const typed_column& left, const typed_column& right);

/// Fills `wide` with as many signed 64-bit numbers, with -1 for `npos`.
void widen_rows(const typed_column& rows, const buffer& wide);

}  // namespace copse::detail

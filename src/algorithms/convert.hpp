#pragma once

// Numbers and times in another type, by their exact values. Every call only enqueues.

#include <array>
#include <cstdint>
#include <span>

#include <copse/data_type.hpp>

#include "column/shared_column.hpp"

namespace copse::detail {

struct converted_part {
  shared_column numbers;
  data_type from;
  data_type to;
};

/// Which key stands for one that the new type may lack. kernels/algorithms/convert.cl has the
/// signs.
enum class rounding : std::int32_t { below = -2, floor, exact, ceiling, above };

struct converted_numbers {
  shared_column keys;
  /// A byte for each key: 1 if there is no such key. It is then a neighbour, or an end of the type.
  shared_column missed;
};

/// One part gives its new type's elements, and two give pairs, of which no part is a wide decimal.
/// Values compare exactly, in the order of keys.
converted_numbers convert_numbers(const context& device, std::span<const converted_part> parts,
                                  rounding way);

std::array<shared_column, 2> split_pairs(const context& device, const typed_column& pairs);

/// A byte for each row: 1 if its left key is greater. Both have one type of key.
shared_column flag_greater(const context& device, const typed_column& left,
                           const typed_column& right);

/// Fills `wide` with as many signed 64-bit numbers, with -1 for `npos`.
void widen_rows(const typed_column& rows, const buffer& wide);

}  // namespace copse::detail

#pragma once

// What a single value is in the type of a column.

#include <copse/constant.hpp>

#include "types/promotion.hpp"

namespace copse::detail {

inline int128 joined_halves(wide_integer count) {
  return int128{count.first} * (int128{1} << 64) + count.second;
}

inline wide_integer halves_of(int128 count) {
  return {static_cast<std::int64_t>(count >> 64), static_cast<std::uint64_t>(count)};
}

/// The type with which it enters an operation whose other operand has the type `other`.
data_type type_beside(const single_value& value, const data_type& other);

/// An element of some type, with none of that type between it and a value.
struct nearby_element {
  /// For a float, its bits.
  int128 count;
  /// 1 if the value is greater, -1 if it is less, and 0 if it is the element.
  int side;
};

/// Of a type that compares with the value, and is no string. For a type of floats it is the
/// nearest, whose side is left 0 if the value has digits after a decimal point. Among decimals, a
/// float stands for the shortest number that reads back as it, so 0.1 is one tenth.
nearby_element element_near(const single_value& value, const data_type& type);

/// The same, but any type other than one of floats must have the value, or it is an
/// `overflow_error`.
int128 element_of_value(const single_value& value, const data_type& type);

}  // namespace copse::detail

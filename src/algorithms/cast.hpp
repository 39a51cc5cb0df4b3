#pragma once

// Brings columns of different types together, by their exact values. A category stands for its
// values here.

#include <array>
#include <optional>
#include <span>

#include "algorithms/convert.hpp"
#include "column/column_state.hpp"

namespace copse::detail {

/// Whether it has no type to speak of: that of nulls, or the `float64` that libraries give a column
/// without values.
bool is_untyped(const column& values);

/// As nulls of that type if it is untyped, or else itself. Throws `type_error` unless it then
/// compares with the type.
column comparable_with(const column& values, const data_type& type);

struct converted_key {
  shared_column keys;
  row_mask nulls;
  /// The rows for which the type has no such key. Those of nulls are unspecified.
  row_mask missed;

  /// Either of the two.
  [[nodiscard]] row_mask unusable(const context& device) const;
};

/// One column gives the elements of its new type, and two give pairs. Elements that need no change
/// stay where they lie.
converted_key convert(std::span<const column> columns, std::span<const data_type> types,
                      rounding way = rounding::exact);
converted_key convert(const column& values, const data_type& type, rounding way = rounding::exact);

/// Nothing unless the type has every value of the column. Blocks if it may not.
std::optional<column> exactly(const column& values, const data_type& type);

/// The same for new keys of a container, or a `usage_error`.
column without_loss(const column& keys, const data_type& type);

/// Both in the first of these types that has every value of theirs, or a `usage_error`.
std::array<column, 2> in_one_type(const column& one, const column& other,
                                  std::span<const data_type> types);

/// The same among `types_for_both`.
std::array<column, 2> in_one_type(const column& one, const column& other);

/// Throws `type_error` if it is an ordered category of numbers or times that do not rise, for a
/// caller that can go only by values.
void check_order_is_by_value(const column& values);

}  // namespace copse::detail

#pragma once

#include <concepts>
#include <initializer_list>
#include <span>
#include <vector>

#include <copse/column.hpp>
#include <copse/detail/untyped_keys.hpp>
#include <copse/table.hpp>

namespace copse {

namespace detail {

std::vector<column> take_each(std::span<const column> columns, const column& rows);

struct take_function {
  template <row_source Rows = std::initializer_list<row>>
  [[nodiscard]] column operator()(const column& values, Rows&& rows) const {
    return take_each({&values, 1}, as_column(values.context(), rows)).front();
  }
  template <row_source Rows = std::initializer_list<row>>
  [[nodiscard]] std::vector<column> operator()(const std::vector<column>& columns,
                                               Rows&& rows) const {
    return columns.empty() ? columns : take_each(columns, as_column(columns[0].context(), rows));
  }
  /// A template, so that a braced list of columns is never taken for a table.
  template <std::same_as<table> Table, row_source Rows = std::initializer_list<row>>
  [[nodiscard]] table operator()(const Table& whole, Rows&& rows) const {
    return table(whole.names(), (*this)(whole.columns(), rows));
  }
};

}  // namespace detail

/// `take(values, rows)`: a `column` of the values at those rows, with their type, which lies where
/// the values do. The rows are integers: a `column`, an `array`, a slice or a host range. `npos`,
/// -1 and a null give a null, and any other row that the values lack is a `row_error`. Blocks.
///
/// `take({a, b}, rows)`: the same for each of a `std::vector` of columns, or of a `table`.
inline constexpr detail::take_function take{};

}  // namespace copse

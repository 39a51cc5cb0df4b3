#pragma once

// What a caller asks to know of each group.

#include <optional>
#include <string>

#include <copse/reduce.hpp>

namespace copse::detail {

struct request {
  statistic wanted;
  /// Without values, a count is of the rows, and the first is the first row's number.
  std::optional<column> values{};
  /// The second column of a correlation.
  std::optional<column> other{};
  /// The share of a quantile, or the `ddof` of a variance.
  std::optional<double> number{};
  /// What a message calls it.
  std::string label{};
};

/// Such as "column 'price'".
std::string request_label(const std::string& name, const std::optional<std::string>& other);

/// Throws `type_error` for values that have no such statistic, and `usage_error` for an argument
/// that is missing, needless or out of range.
data_type result_type(const request& asked);

/// Throws `usage_error` unless the column belongs to this context, and has a value for each row.
void check_values(const context& device, const column& values, std::size_t rows);

/// Whether it needs all of a group's values at once.
constexpr bool needs_all_values(statistic wanted) {
  return wanted == statistic::median || wanted == statistic::quantile ||
         wanted == statistic::nunique;
}

/// A column without a type stands for floats wherever numbers are wanted.
request with_typed_values(request asked);

}  // namespace copse::detail

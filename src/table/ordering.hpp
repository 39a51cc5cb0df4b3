#pragma once

// The order of a key of any columns: by the first, then by the second, and so on. Nulls come last.
// An ordered category goes by its categories, and any other by its values.

#include <cstddef>
#include <span>

#include <copse/sort.hpp>

#include "column/column_state.hpp"

namespace copse::detail {

/// The rows in order. Equal keys keep their input order, and nulls are last, in either direction.
shared_column sorted_rows(std::span<const column> key, order wanted = order::ascending);

/// The same with a direction for each column. Another number of them is a `usage_error`.
shared_column sorted_rows(std::span<const column> key, std::span<const order> wanted);

/// The same within each line of `length` rows, counted from the line's start.
shared_column sorted_lines(std::span<const column> key, std::span<const order> wanted,
                           std::size_t length);

/// The places of a category's distinct values in its order.
class category_ranks {
 public:
  /// Throws `type_error` if it is ordered, and has chunks that order their categories differently.
  explicit category_ranks(const column& coded);

  [[nodiscard]] std::size_t size() const noexcept { return categories_.size; }
  /// As `uint32`, for the column or a slice of it.
  [[nodiscard]] column ranks(const column& coded) const;
  /// Back from those, on the device.
  [[nodiscard]] column with_ranks(const column& ranks) const;

 private:
  column model_;
  /// Each category's rank, and each rank's first category.
  shared_column ranks_;
  shared_column categories_;
};

}  // namespace copse::detail

#pragma once

// A sum, mean, minimum, maximum or standard deviation for each row's window of a timeline.

#include "column/shared_column.hpp"
#include "table/requests.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

struct row_windows {
  const timeline& line;
  /// From `window_bounds`. If it is null, each window runs from its group's first row to its own
  /// row, and has no answer where that row's value is null.
  region bounds;
  /// The rows that have no window.
  row_mask skipped{};
  /// Whether every other row is in its own window.
  bool hold_own_row = true;
};

/// By row, on the device. Where a float is missing, its element is a NaN.
column folded(const row_windows& windows, const request& asked);

}  // namespace copse::detail

#pragma once

#include "column/shared_column.hpp"
#include "table/requests.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

struct row_windows {
  timeline line;
  /// From `window_bounds`.
  region bounds;
  /// The rows that have no window.
  row_mask skipped;
  /// Whether every other row is in its own window.
  bool hold_own_row;
};

/// A sum, mean, minimum, maximum or standard deviation of each row's window, on the device. Where
/// a float is missing, its element is a NaN.
column window_folds(const row_windows& windows, const request& given);

}  // namespace copse::detail

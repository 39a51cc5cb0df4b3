#pragma once

#include <cstddef>
#include <memory>

#include "column/device_column.hpp"
#include "index/index_core.hpp"

namespace copse::detail {

/// The kernels of kernels/index/interval_index/intervals.cl.
library_program interval_kernels(const index_core& index);

/// The parts of an interval index, before they lie in one allocation.
struct interval_draft {
  /// Throws `usage_error` if an interval is reversed.
  interval_draft(const index_core& index, const device_column& lows, const device_column& highs,
                 bool half_open);

  /// Closed, and by row.
  region high_words;
  /// Of the intervals that are not empty.
  word_entries sorted_lows;
  word_entries sorted_highs;
  /// The rows of the two listings. The second is null if the first will do for it.
  region by_row;
  region by_depth;
};

}  // namespace copse::detail

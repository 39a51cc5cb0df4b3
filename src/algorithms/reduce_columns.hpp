#pragma once

// Reductions of columns by group. Row `i` belongs to the group `codes[i]`, or to none if that is
// `groups` or more. Nulls are skipped, host columns stream, and the results are on the device.

#include <cstddef>
#include <optional>

#include "column/column_state.hpp"

namespace copse::detail {

enum class statistic {
  /// Of `sum_type`, and zero for no values. Throws `overflow_error` if that cannot hold one.
  sum,
  /// Of numbers: `float32` for those, and `float64` for the others; NaN for no values.
  mean,
  /// These two have the type of the values, which is no string, and are null for no values. They
  /// take an ordered category by its values too.
  minimum,
  maximum,
};

/// Throws `type_error` if the values have no such statistic.
column reduce_values_by(const shared_column& codes, std::size_t groups, const column& values,
                        statistic wanted);

/// Each group's number of rows, as `int64`.
column count_rows_by(const context& device, const shared_column& codes, std::size_t groups);

/// The same two for codes that are any integers, of which a null or a negative one is of no group.
/// Without codes, all rows are of the one group.
column reduce_values_by(const std::optional<column>& codes, std::size_t groups,
                        const column& values, statistic wanted);
column count_rows_by(const column& codes, std::size_t groups);

}  // namespace copse::detail

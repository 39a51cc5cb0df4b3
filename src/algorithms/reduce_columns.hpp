#pragma once

// Reductions of columns by group. Row `i` belongs to the group `codes[i]`, or to none if that is
// `groups` or more. Nulls are skipped, host columns stream, and the results are on the device.

#include <cstddef>
#include <optional>

#include <copse/reduce.hpp>

#include "column/column_state.hpp"

namespace copse::detail {

/// As `reduce_by`, but minima and maxima take an ordered category by its values too, and give
/// those.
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

#pragma once

// Columns from the rows of others, on the device.

#include <span>
#include <vector>

#include "column/column_state.hpp"

namespace copse::detail {

/// Whether some of the rows may be `npos`.
enum class gaps : bool { none, possible };

/// The values at those rows, which are `npos` or within the column. A category stays one.
column gathered(const column& values, const shared_column& rows, gaps missing = gaps::none);
/// The same rows of several, which is quicker than one at a time.
std::vector<column> gathered(std::span<const column> columns, const shared_column& rows,
                             gaps missing = gaps::none);

/// The values that a category stands for; any other column is itself.
column decoded(const column& values);

/// The same, but only if it has more categories than rows and no order of its own. A call that
/// works on each category once is then quicker on the rows.
column decoded_if_shorter(const column& values);

/// A copy of one or more columns of one type, end to end. They have no categories.
column concatenated(std::span<const column> columns);

/// With each NaN as a null.
column nans_as_nulls(const column& values);

/// The rows in which any of the columns is null.
row_mask nulls_of_any(std::span<const column> columns);

}  // namespace copse::detail

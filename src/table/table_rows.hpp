#pragma once

// The calls that choose or reorder the rows of one table.

#include <span>
#include <string>
#include <vector>

#include <copse/table.hpp>

#include "algorithms/column_rows.hpp"

namespace copse::detail {

/// The columns with those names. One may be named twice.
std::vector<column> columns_named(const table& whole, std::span<const std::string> names);

/// As `take_rows`, for rows on the device that are known to be `npos` or within the columns.
std::vector<column> at_rows(std::span<const column> columns, const shared_column& rows,
                            gaps missing = gaps::none);

/// The first or the last row of each distinct key, in rising order. The key has any width.
shared_column distinct_rows(std::span<const column> key, keep wanted);

}  // namespace copse::detail

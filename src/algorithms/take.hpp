#pragma once

#include <span>
#include <vector>

#include "column/column_state.hpp"

namespace copse::detail {

/// For each column, its values at those rows: on the device for one that is there, and on the host,
/// in its own layout, for one that is there. The rows are integers of any type, wherever they lie.
/// `npos`, -1 and a null give a null, and any other that a column lacks is a `row_error`.
std::vector<column> take_rows(std::span<const column> columns, const column& rows);

}  // namespace copse::detail

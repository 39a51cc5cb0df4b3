#pragma once

#include <span>
#include <vector>

#include "algorithms/column_rows.hpp"

namespace copse::detail {

/// The values of host columns at rows that are `npos` or within them, each as one chunk in its own
/// layout. All threads fetch all columns for a block of rows at a time. Rows on the device are used
/// as they come over the bus.
std::vector<column> take_on_host(std::span<const column> columns, const shared_column& rows,
                                 gaps missing);

}  // namespace copse::detail

#pragma once

// The same rows of several columns, which have one length. The results are on the device.

#include <cstddef>
#include <span>
#include <vector>

#include "column/column_state.hpp"

namespace copse::detail {

/// The rows in which a `mask` of `bool` is true. A null drops its row. Blocks.
std::vector<column> filter_rows(std::span<const column> columns, const column& mask);

/// The `count` rows `first`, `first + step` and so on, or a `row_error` if a column lacks one. With
/// a step of 1, a column on the device shares its memory with its result.
std::vector<column> stride_rows(std::span<const column> columns, std::size_t first,
                                std::size_t count, std::ptrdiff_t step);

/// By a mask, or by integer rows. Unlike `take_rows`, it refuses a negative row.
std::vector<column> select_rows(std::span<const column> columns, const column& mask_or_rows);

}  // namespace copse::detail

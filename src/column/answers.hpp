#pragma once

#include <functional>
#include <span>

#include "column/column_state.hpp"

namespace copse::detail {

/// Where a row or a flag for each query goes. On the device, rows are `uint32`, with `npos` for
/// none. On the host they are `int64`, with -1. Flags are `bool`.
enum class destination { device, host };

/// Rows or flags that are on the device.
column answer_column(const context& device, const shared_column& answers, destination wanted);

/// The rows from 0 to `size - 1` on the host, which is quicker than fetching them.
column first_positions(const context& device, std::size_t size);

/// Those that `answer` gives for a piece of the queries at a time, with up to `scratch_bytes` for
/// each.
column answer_each(std::span<const column> queries, destination wanted, std::size_t scratch_bytes,
                   const std::function<shared_column(std::span<const column> piece)>& answer);

}  // namespace copse::detail

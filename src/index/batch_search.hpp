#pragma once

#include <functional>
#include <span>

#include "index/index_core.hpp"
#include "memory/copy_crew.hpp"

namespace copse::detail {

/// Answers a batch on the host or in arrays, by whichever path suits the device and the sizes.
event search_batch(const index_core& index, query asked, std::span<const raw_column> keys,
                   output_column out, delivery form = delivery::as_they_are);

/// The rows between each pair of bounds of an ordered index.
match_buffers search_ranges(const index_core& index, raw_column low, raw_column high);

/// Turns each query's number of matches, and one place more, into offsets. Then `list(total, rows)`
/// writes the rows.
match_buffers list_matches(buffer lengths,
                           const std::function<void(std::uint64_t, const region&)>& list);

/// Throws `usage_error` unless there are as many of each.
void check_bounds(raw_column low, raw_column high);

}  // namespace copse::detail

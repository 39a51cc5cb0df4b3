#pragma once

// Queries whose bounds are of a finer type than the ends. Once they are rounded inwards, a query
// that lies between two neighbouring keys is reversed, yet meets the intervals that hold both keys.
// So these take the intervals that start at `last` or before, and hold `first` or a later key.
// A `first` beyond the key after `last` gives no useful count, and must not be listed.

#include <array>
#include <optional>

#include <copse/detail/any_index.hpp>
#include <copse/interval_index.hpp>

#include "column/shared_column.hpp"

namespace copse::detail {

/// Nothing for an index of another kind.
std::optional<interval_index_options> interval_options_of(const any_index& index);

/// The low and the high ends by row, on the device.
std::array<shared_column, 2> ends_of(const any_index& intervals);

/// Their number for `query::count_range`, or the innermost for `query::find`.
buffer answer_between(const any_index& intervals, query asked, const typed_column& first,
                      const typed_column& last);

match_buffers list_between(const any_index& intervals, const typed_column& first,
                           const typed_column& last);

}  // namespace copse::detail

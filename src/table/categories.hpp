#pragma once

#include "column/column_state.hpp"

namespace copse::detail {

/// The same values, on the device, with each category once and none of them null. They keep the
/// order in which they first appear. Any other column is itself. Throws `type_error` for an ordered
/// category whose chunks have different orders.
column with_distinct_categories(const column& values);

/// Whether the order of its categories is that of their values.
bool categories_rise(const column& ordered);

/// The place of each of `values` among the distinct categories of `ordered`, as `uint32`, or `npos`
/// for a value that is none of them. A null stays one.
column find_among_categories(const column& ordered, const column& values);

/// Throws `type_error` if `values` is an ordered category with other categories, or another order.
void check_no_other_order(const column& ordered, const column& values);

/// The rows for which `find_among_categories` found no place, without the nulls.
row_mask flag_unplaced(const column& places);

/// Throws a `type_error` that names the first of those rows, if any. They count from `first_row`.
void refuse_unplaced(const context& device, const row_mask& unplaced, std::size_t first_row);

/// As `find_among_categories`, with both of those checks.
column places_among_categories(const column& ordered, const column& values);

/// Two columns end to end, on the device, in a type that holds both. Two categories of one type of
/// values stay a category, which is ordered if they agree on the order.
column end_to_end(const column& first, const column& second);

}  // namespace copse::detail

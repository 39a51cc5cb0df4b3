#pragma once

#include "column/column_state.hpp"

namespace copse::detail {

/// The same values, on the device, with each category once and none of them null. They keep the
/// order in which they first appear. Any other column is itself. Throws `type_error` for an ordered
/// category whose chunks have different orders.
column with_distinct_categories(const column& values);

/// Whether the order of its categories is that of their values.
bool categories_rise(const column& ordered);

/// The place of each of `values` among the distinct categories of `ordered`, as `uint32`. Throws
/// `type_error` for a value that is none of them, and for a category with another order.
column places_among_categories(const column& ordered, const column& values);

/// Two columns end to end, on the device, in a type that holds both. Two categories of one type of
/// values stay a category, which is ordered if they agree on the order.
column end_to_end(const column& first, const column& second);

}  // namespace copse::detail

#pragma once

#include <functional>
#include <utility>

#include "columns.hpp"
#include "table/join.hpp"

namespace copse::python {

/// The rows of each side.
using join_answer = std::pair<guarded_column, guarded_column>;

/// Runs the join as a call on that context, and brings its rows to their place.
join_answer joined(const owner_pointer& owner, const place& where,
                   const std::function<detail::joined_rows(const detail::wide_room&)>& join);

}  // namespace copse::python

#pragma once

#include <cstddef>
#include <span>

#include <copse/sort.hpp>

#include "table/grouping.hpp"

namespace copse::detail {

/// The rows of each group's first `count` in the order of `by`, or without it in input order. They
/// go by group, and then in that order. Rows with a null in `by` are left out.
shared_column heads_of(const grouping& groups, std::size_t count, std::span<const column> by,
                       order wanted);

}  // namespace copse::detail

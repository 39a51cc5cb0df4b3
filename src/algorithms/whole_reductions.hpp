#pragma once

#include <optional>

#include <copse/column.hpp>
#include <copse/reduce.hpp>

namespace copse::detail {

/// The statistic of all rows, where one pass over tiles gives it, which is several times as fast as
/// the tallies of groups; or else nothing. That is so for sums and means of floats, whose bits then
/// do not depend on where the column lies.
std::optional<column> reduced_by_tiles(const column& values, statistic wanted);

}  // namespace copse::detail

#pragma once

// From tallies to the answers for each group. `leads` are those of floats, or else null.

#include <cstddef>

#include "algorithms/group_tally.hpp"
#include "algorithms/overflow_check.hpp"

namespace copse::detail {

/// Combines sums, minima or maxima into totals, of which the first `known` have a value. A sum of
/// integers needs the `check`: it then blocks, and an error leaves the known totals as they were.
void finish_into(const group_tally& tally, const group_tally* leads, const region& totals,
                 std::size_t known, const overflow_check* check);

/// Of values of that type, as its `sum_type`. Blocks if they may overflow.
shared_column sums_of(const group_tally& sums, const group_tally* leads, const data_type& values);

/// As numbers of the type `result`: floats, with NaN for no rows, or whole counts of a time.
shared_column means_of(const group_tally& sums, const group_tally* leads, const group_tally& counts,
                       const data_type& values, scalar result);

/// Minima or maxima. For no rows, zero with `counts`, and without them the identity.
shared_column best_of(const group_tally& merits, const group_tally* counts);

}  // namespace copse::detail

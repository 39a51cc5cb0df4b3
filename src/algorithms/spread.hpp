#pragma once

// How the values of each group are spread. A group that has too few values for an answer is null,
// with NaN in place of a float. Every call only enqueues.

#include <cstddef>
#include <cstdint>

#include "algorithms/group_tally.hpp"
#include "algorithms/sort.hpp"
#include "column/column_state.hpp"

namespace copse::detail {

/// The tallies of one column, over the rows that are counted.
struct moment_tallies {
  data_type type;
  /// Null unless it holds floats.
  const group_tally* leads;
  const group_tally* sums;
  const group_tally* squares;
};

/// Or if `roots`, the standard deviations.
column_parts variances_of(const moment_tallies& values, const group_tally& counts,
                          std::uint64_t ddof, bool roots, scalar result);

column_parts correlations_of(const moment_tallies& values, const moment_tallies& others,
                             const group_tally& products, const group_tally& counts);

/// The words are codes, in order, and each group's rows are in the order of their values.
column_parts quantiles_of(const word_entries& by_group, std::size_t groups, const region& values,
                          const data_type& type, double share, scalar result);

}  // namespace copse::detail

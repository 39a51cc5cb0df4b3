#pragma once

// Searches that build what they need, and drop it again.

#include <optional>
#include <span>

#include "table/key_table.hpp"

namespace copse::detail {

struct membership {
  null_keys nulls = null_keys::skipped;
  /// Whether a NaN is found among NaNs.
  bool finds_nans = true;
  bool invert = false;
};

/// For each of `asked`, whether it is among `known`.
column is_among(std::span<const column> asked, std::span<const column> known, membership rules,
                destination wanted);

/// For each of `asked`, how many of `known` come before it in the order of `sorted_rows`, or if
/// `upper`, how many do not come after it. `sorter` picks the rows of `known`.
column ranks_among(std::span<const column> asked, std::span<const column> known,
                   const std::optional<column>& sorter, bool upper, destination wanted);

}  // namespace copse::detail

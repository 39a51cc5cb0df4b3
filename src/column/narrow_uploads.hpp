#pragma once

// Long host columns that cross a bus in fewer bytes than they have, and are made whole on the
// device. A sample of the rows chooses the form, and every row is checked as it is sent. Each call
// gives nothing if the column does not suit it.

#include <optional>

#include "column/column_state.hpp"

namespace copse::detail {

/// Integers of a small range, as their distances from a base. A few outliers are sent apart. The
/// column has been checked.
std::optional<shared_column> narrowed_integers(const column_state& own);

/// Views of strings that all lie within their views. The one pass over them is their check too.
std::optional<shared_column> packed_views(const column_state& own);

/// The most that those take on the device for each row.
inline constexpr std::size_t packed_view_bytes =
    sizeof(std::uint64_t) + string_view_16::most_inline;

}  // namespace copse::detail

#pragma once

// Views of strings that many rows share, as after a gather or a join in Polars. The host would miss
// its cache for each, so the device gets each buffer once, and copies the strings itself.

#include "column/column_state.hpp"

namespace copse::detail {

/// Of a checked host column whose strings have so many bytes in all.
bool has_shared_views(const column_state& own, std::size_t bytes);

/// Writes its strings at their offsets.
void expand_views(const column_state& own, const region& offsets, const region& characters);

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "index/index_core.hpp"

namespace copse::detail {

/// Fills `table`, header and all, with the entries, of which there is at least one. Each work-group
/// makes one piece of it, without atomics on global memory. Gives the number of distinct keys; or
/// nothing, and leaves the table spoilt, if far too many of them belong in one place.
std::optional<std::size_t> build_piecewise(const index_core& index, word_entries entries,
                                           const region& table, std::uint32_t buckets,
                                           std::size_t bucket_slots);

}  // namespace copse::detail

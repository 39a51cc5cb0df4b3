#pragma once

#include <cstddef>
#include <optional>

#include "index/index_core.hpp"

namespace copse::detail {

constexpr std::size_t answer_bytes(query asked) { return asked == query::contains ? 1 : 4; }

/// Searches a batch in SVM one part of the index at a time, so that the part stays in the cache.
/// Does nothing where that would not pay, or where the device has no room for the scratch.
std::optional<event> search_grouped(const index_core& index, query asked, const region& keys,
                                    std::size_t count, const region& out);

}  // namespace copse::detail

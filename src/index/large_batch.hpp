#pragma once

#include <cstddef>
#include <optional>

#include "index/index_core.hpp"

namespace copse::detail {

constexpr std::size_t answer_bytes(query asked) { return asked == query::contains ? 1 : 4; }

/// Searches a batch in SVM by a path that pays only on many queries: grouped, so that one part of
/// the index at a time is in the cache, or with the start of the index in local memory. Does
/// nothing where neither suits the batch, the index and the device.
std::optional<event> search_large(const index_core& index, query asked, const region& keys,
                                  std::size_t count, const region& out);

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "index/index_core.hpp"

namespace copse::detail {

constexpr std::size_t answer_bytes(query asked) { return asked == query::contains ? 1 : 4; }

/// The defines that fit a kernel to the query and the key type, if the batch is worth a build.
std::vector<library_program::number> fitting_for(const index_core& index, query asked,
                                                 std::size_t count);

/// Searches a batch on the device by a path that pays only on many queries: grouped, so that one
/// part of the index at a time is in the cache; with the start of the index in local memory; or in
/// a flat copy of a small tree. Gives nothing where none suits the batch, the index and the device.
std::optional<event> search_large(const index_core& index, query asked, const region& keys,
                                  std::size_t count, const region& out);

}  // namespace copse::detail

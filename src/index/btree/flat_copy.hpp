#pragma once

#include <optional>

#include "index/large_batch.hpp"

namespace copse::detail {

/// Searches a compact index of a small tree's entries in its place. Every node of a B+ tree starts
/// a cache line, so the work-items of a GPU queue up for the same banks of its first cache. A
/// compact index has its top in local memory.
std::optional<event> search_flat_copy(const large_batch& batch);

}  // namespace copse::detail

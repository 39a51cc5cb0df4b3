#pragma once

#include <optional>

#include "index/large_batch.hpp"

namespace copse::detail {

/// Searches each half of a table in turn, if only half of it fits the cache.
std::optional<event> search_by_halves(const large_batch& batch);

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <cstdint>

#include "memory/region.hpp"

namespace copse::detail {

/// Replaces each of `count` 64-bit values by the sum of those before it. Only enqueues.
void exclusive_scan(const region& values, std::size_t count);

/// Scans `count` values and the one after them, then waits for the last, which is their total.
std::uint64_t scan_with_total(const region& values, std::size_t count);

}  // namespace copse::detail

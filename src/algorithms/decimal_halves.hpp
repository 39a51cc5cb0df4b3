#pragma once

// Decimals as two signed halves of 64 bits, which the scans of integers can take.
// Every call only enqueues.

#include <cstddef>

#include "algorithms/group_tally.hpp"

namespace copse::detail {

/// The values are `highs * 2^64 + lows`.
struct decimal_halves {
  region highs;
  region lows;
  std::size_t count;
};

/// Of elements that are `stored` for a decimal. Those that `nulls` flag are zero; it may be null.
decimal_halves split_decimals(const region& decimals, key_type type, std::size_t count,
                              const region& nulls);

/// Writes wide decimals, and raises `overflow`, unless that is null, past 38 digits.
void join_decimals(const decimal_halves& halves, const region& decimals, const region& overflow);

/// The halves of the count + 1 prefix sums, modulo 2^128. It changes the given high halves.
decimal_halves scan_halves(const decimal_halves& halves);

/// Writes wide decimals, and raises `overflow` if they were wide before. With counts, it writes
/// means.
void finish_decimal_sums(const group_tally& sums, const group_tally* counts, int scale,
                         const region& results, const region& overflow);

}  // namespace copse::detail

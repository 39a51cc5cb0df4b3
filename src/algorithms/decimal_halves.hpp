#pragma once

// Decimals as two signed halves of 64 bits, which the reductions and scans of integers can take.
// Every call only enqueues.

#include <cstddef>

#include "algorithms/group_tallies.hpp"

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

/// The codes, which may be null for zeros, with `npos` where a row's high half is not its group's.
region codes_with_highs(const region& codes, const decimal_halves& rows, const region& best,
                        std::size_t groups);

/// The halves of the count + 1 prefix sums, modulo 2^128. It changes the given high halves.
decimal_halves scan_halves(const decimal_halves& halves);

/// Writes wide decimals and raises `overflow`, or means if the low halves were counted. Narrow
/// decimals have null sums of high halves.
void finish_decimal_sums(const region& high_sums, const group_tallies& lows, std::size_t groups,
                         int scale, const region& results, const region& overflow);

}  // namespace copse::detail

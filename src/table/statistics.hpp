#pragma once

// Statistics of groups of rows. Nulls are skipped, host columns stream, and the results are on the
// device. A group that has too few values gets a null, but its sum is zero.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "table/requests.hpp"

namespace copse::detail {

struct grouped_rows {
  context device;
  /// Any integers, of which a null, a negative one or one past the groups is of no group. Without
  /// codes, there is one group.
  std::optional<column> codes;
  std::size_t size;
  std::size_t groups;
  /// Whether no group is empty.
  bool all_have_rows = false;
};

/// One result for each request.
std::vector<column> statistics_by(const grouped_rows& rows, std::span<const request> requests);

/// The same for one, with NaN and not a null where a computed float is missing.
column statistic_by(const grouped_rows& rows, const request& asked);

/// The key's values at rows that are its own, on the device.
std::vector<column> keys_at(std::span<const column> key, const column& firsts);

struct aggregated {
  /// Each group's first row. Nothing without a key.
  std::optional<column> firsts;
  std::vector<column> results;
};

/// By the groups of a key, in the order of their first appearance; without a key, of all `rows`.
/// Unless a request needs all values at once, only the groups need fit the device.
aggregated aggregate_by(const context& device, std::span<const column> key, std::size_t rows,
                        std::span<const request> requests);

}  // namespace copse::detail

#pragma once

// Makes and applies masks, which have a byte for each row.

#include <cstdint>
#include <optional>

#include "algorithms/select.hpp"
#include "column/shared_column.hpp"

namespace copse::detail {

/// Or those that differ, unless `equal`.
shared_column flag_equal(const context& device, const typed_column& integers, std::uint64_t wanted,
                         bool equal = true);

shared_column flag_nans(const context& device, const typed_column& floats);

/// Zero if there are none. Blocks.
std::uint32_t largest(const context& device, const typed_column& mask_or_rows);

/// Blocks, unless there is no mask.
inline bool flags_any(const context& device, const row_mask& mask) {
  return mask && largest(device, *mask) != 0;
}

/// A copy with these bits in each flagged number; or the numbers themselves, if there is no mask.
shared_column filled(const context& device, const shared_column& numbers, const row_mask& mask,
                     std::uint64_t bits);

/// The rows that either flags.
row_mask either(const context& device, const row_mask& one, const row_mask& other);

/// The rows that the first flags, and the second does not.
row_mask except(const context& device, const row_mask& one, const row_mask& other);

/// The rows that a mask does not flag.
class kept_rows {
 public:
  /// Blocks, unless there is no mask.
  kept_rows(const context& device, const row_mask& dropped);

  /// Nothing if all are kept.
  [[nodiscard]] const std::optional<shared_column>& rows() const noexcept { return rows_; }
  /// Their elements.
  [[nodiscard]] shared_column of(const shared_column& elements) const;
  /// From a row for each of them to one for all, with `npos` for those that were dropped.
  [[nodiscard]] shared_column spread(const shared_column& answers) const;
  /// Likewise, with an empty range for those.
  [[nodiscard]] shared_column spread_offsets(const shared_column& offsets) const;

 private:
  /// For each row and the end, the number of those kept before it.
  [[nodiscard]] shared_column ranks() const;

  context device_;
  row_mask dropped_;
  std::optional<selection> kept_;
  std::optional<shared_column> rows_;
};

}  // namespace copse::detail

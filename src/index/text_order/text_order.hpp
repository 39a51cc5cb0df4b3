#pragma once

#include <cstddef>
#include <cstdint>

#include "column/shared_column.hpp"

namespace copse::detail {

/// So many distinct values have codes of 32 bits, with one for each gap between them.
inline constexpr std::size_t most_ordered_values = (std::size_t{1} << 31) - 1;

/// Distinct strings in order, and a tree that finds any other's place among them, as in
/// kernels/index/text_order/text_order.cl. It takes 9 bytes for each. Searches only enqueue.
class text_order {
 public:
  /// Up to `most_ordered_values` on the device, which it keeps.
  text_order(const context& device, shared_column sorted);

  [[nodiscard]] const shared_column& strings() const noexcept { return strings_; }
  [[nodiscard]] std::size_t bytes() const noexcept;

  /// For each query, twice the number of strings that are less, and one more if one is equal.
  [[nodiscard]] shared_column codes(const typed_column& queries) const;
  /// For each prefix, twice the number of strings that are less or start with it.
  [[nodiscard]] shared_column codes_past(const typed_column& prefixes) const;

  /// Whether each string is found in its own place. Blocks.
  [[nodiscard]] bool is_sound() const;

 private:
  [[nodiscard]] shared_column search(const typed_column& queries, bool past) const;

  context device_;
  shared_column strings_;
  std::uint32_t top_step_ = 1;
  region starts_;
  region nodes_;
  region depths_;
  std::size_t tree_bytes_ = 0;
};

}  // namespace copse::detail

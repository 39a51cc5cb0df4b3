#pragma once

#include <cstddef>
#include <cstdint>

#include "column/shared_column.hpp"

namespace copse::detail {

/// Numbers 32-bit words of a small range by first appearance. It has a slot for each word of the
/// range, and so neither hashes nor compares.
class direct_table {
 public:
  direct_table(const context& device, std::size_t range);

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// Enters the next rows, up to 2^30. A word less `least` is its slot, and those out of range get
  /// `npos`. `codes` is for all rows so far, and `firsts` grows; either may be null. Blocks.
  void insert(const shared_column& words, std::uint32_t least, buffer* codes, buffer* firsts);
  /// Each word's code, or `npos`.
  [[nodiscard]] shared_column find(const shared_column& words, std::uint32_t least) const;

 private:
  struct batch;
  /// Enters the first `count` rows, and gives how many had new words. Going `in_parts` of the table
  /// that fit the cache, it writes the codes of those rows only.
  std::size_t enter(const batch& given, std::size_t count, bool in_parts, const region& codes,
                    buffer* firsts);
  void look_up(const batch& given, bool mends, const region& codes) const;

  region slots_;
  std::uint32_t range_;
  std::uint32_t size_ = 0;
  std::uint32_t rows_ = 0;
};

}  // namespace copse::detail

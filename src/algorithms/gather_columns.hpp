#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "column/shared_column.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {

struct gather_tuning {
  explicit gather_tuning(const context_state& /*state*/) {}

  /// Fewer rows do not pay for the launches and waits that pack their columns.
  std::size_t least_packed_rows = std::size_t{1} << 22;
};

/// Whether most neighbours in the middle of these 32-bit positions lie too far apart to share a
/// line of a cache. Blocks.
bool are_scattered(const region& rows, std::size_t count);

struct gathered_part {
  shared_column elements;
  /// The bits of a number at the row `npos`. A string is empty there.
  std::uint32_t fallback = 0;
};

/// The same rows of each, on the device. A row is `npos` or within all of them.
std::vector<shared_column> gather_columns(const context& device,
                                          std::span<const gathered_part> sources,
                                          const typed_column& rows);

}  // namespace copse::detail

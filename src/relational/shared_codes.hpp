#pragma once

#include <cstddef>
#include <span>

#include <copse/detail/typed_column.hpp>

#include "memory/region.hpp"

namespace copse::detail {

/// One side of a join, with a code for each key.
struct coded_side {
  buffer codes;
  /// Whether its keys were numbered, so that it has every code and no `npos`.
  bool complete;

  [[nodiscard]] std::size_t size() const noexcept { return codes.size(); }
  [[nodiscard]] region memory() const { return region(codes.memory()); }
};

/// Equal keys have the same code, below `groups`. A key that one side lacks may have `npos`.
struct shared_codes {
  coded_side left;
  coded_side right;
  std::size_t groups;
};

/// Numbers the keys of the side for which that is cheaper, and finds the other's among them.
/// Throws `usage_error` unless both are keys of the same types, whose rows can be numbered.
shared_codes code_keys(const context& device, std::span<const typed_column> left,
                       std::span<const typed_column> right);

}  // namespace copse::detail

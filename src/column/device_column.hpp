#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include <copse/detail/typed_column.hpp>

#include "column/shared_column.hpp"
#include "memory/region.hpp"

namespace copse::detail {

/// A column where kernels can read it. For strings, the elements are `size + 1` offsets.
struct device_column {
  key_type type;
  std::size_t size;
  region elements;
  /// Null unless it holds strings.
  region characters;
};

/// The column's own memory where that will do, or else a copy. It must have been checked.
device_column on_device(const context& device, const typed_column& source);

/// That of an optional column, or else a null pointer.
inline region memory_of(const context& device, const std::optional<shared_column>& part) {
  return part ? part->memory(device) : region(device);
}

/// Shows `visit` the same rows of all the columns, a piece at a time, with the number of the first.
/// A piece has at most 2^30 rows. Unless one row is more, it has a bounded share of the columns on
/// the host, of the strings on the device, and of the `scratch_bytes` that the caller needs for
/// each row.
void for_each_piece(
    const context& device, std::span<const typed_column> columns, std::size_t scratch_bytes,
    const std::function<void(std::size_t first, std::span<const device_column> piece)>& visit);

}  // namespace copse::detail

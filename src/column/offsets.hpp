#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <copse/detail/buffer.hpp>

#include "memory/region.hpp"

namespace copse::detail {

/// For messages: what a column of offsets marks off, and in what.
struct offset_names {
  std::string_view ranges;
  std::string_view elements;
};
inline constexpr offset_names string_offsets{"strings", "bytes"};

/// Throws `usage_error` if there is no offset, or one is less than the one before it or more than
/// `limit`. Blocks if they are on the device.
void check_offsets(raw_column offsets, std::size_t limit, offset_names names);

/// Whether each of `count` offsets is its position times `step`. Blocks.
bool are_multiples(const region& offsets, std::size_t count, std::uint64_t step);

/// Makes them so.
void write_multiples(std::uint64_t step, std::size_t count, const region& target);

/// From 32 bits to 64.
void widen_offsets(const region& narrow, std::size_t count, const region& target);

/// Writes `count` offsets, each with `by` added, to `target` from the position `first` on.
void shift_offsets(const region& offsets, std::size_t count, std::uint64_t by, const region& target,
                   std::size_t first);

}  // namespace copse::detail

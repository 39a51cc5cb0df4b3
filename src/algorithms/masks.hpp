#pragma once

// For a face with nulls. A mask has a byte for each row, which is not zero where it is flagged.

#include <cstdint>
#include <optional>

#include <copse/detail/typed_column.hpp>

namespace copse::detail {

/// The NaNs among floats, or the least 64-bit integers; nothing if there are none, and a host
/// column then stays on the host. Blocks.
std::optional<buffer> flag_missing(const context& device, const typed_column& numbers);

/// Or those that differ, unless `equal`.
buffer flag_equal(const context& device, const typed_column& integers, std::uint64_t wanted,
                  bool equal = true);

/// Zero if there are none. Blocks.
std::uint32_t largest(const context& device, const typed_column& mask_or_rows);

/// A copy in which each flagged number is `number & kept_bits | set_bits`.
buffer overwrite(const context& device, const typed_column& numbers, const typed_column& mask,
                 std::uint64_t kept_bits, std::uint64_t set_bits);

}  // namespace copse::detail

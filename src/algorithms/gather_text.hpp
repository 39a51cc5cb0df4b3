#pragma once

#include <cstddef>
#include <string_view>

#include <copse/strings.hpp>

#include "column/device_column.hpp"

namespace copse::detail {

/// Stretches of bytes: where each starts, and its length in the place of its offset.
struct stretch_list {
  stretch_list(const context& device, std::size_t count)
      : starts(region::scratch(device, count, sizeof(std::uint64_t))),
        offsets(device, sizeof(std::uint64_t), count + 1) {}

  region starts;
  buffer offsets;
};

/// The stretches of `characters` as strings. Blocks to learn their length.
text_buffers join_stretches(const region& characters, stretch_list stretches,
                            std::string_view fallback = {});

/// The strings at `count` rows, or `fallback` past the end. Blocks likewise.
text_buffers gather_text(const device_column& text, const region& rows, std::size_t count,
                         std::string_view fallback = {});

/// The kernels for short strings count their rows in 31 bits.
inline constexpr std::size_t most_short_text_rows = std::size_t{1} << 31;
/// An inline string lies in so many bytes, of which the last is its length.
inline constexpr std::size_t inline_string_bytes = 16;

/// Each of these two takes up to `most_short_text_rows`, and blocks.
std::size_t longest_string(const device_column& text);
text_buffers from_inline_strings(const region& strings, std::size_t count);

/// The strings without the zeros at their ends. Blocks likewise.
text_buffers without_padding(const device_column& text);

}  // namespace copse::detail

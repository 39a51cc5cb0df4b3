#pragma once

#include <cstddef>
#include <span>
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

/// The strings that Arrow's views of 16 bytes stand for. Both are columns of bytes. Blocks.
text_buffers resolve_views(const context& device, const typed_column& views,
                           std::span<const typed_column> buffers);

}  // namespace copse::detail

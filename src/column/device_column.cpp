#include "column/device_column.hpp"

#include <algorithm>
#include <vector>

#include "column/offsets.hpp"
#include "column/piece_cutter.hpp"
#include "column/shared_column.hpp"
#include "memory/staging.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

std::size_t bytes_to_upload(std::span<const typed_column> columns, std::size_t first,
                            std::size_t count) {
  std::size_t bytes = 0;
  for (const typed_column& one : columns) {
    if (one.device == nullptr) {
      const auto* offsets = static_cast<const std::uint64_t*>(one.host);
      bytes += count * bytes_of(one.type);
      bytes += is_text(one.type) ? offsets[first + count] - offsets[first] : 0;
    }
  }
  return bytes;
}

/// Whether those rows of the strings on the device have at most `most` bytes. Blocks if they may
/// not.
bool text_fits(std::span<const typed_column> columns, std::size_t first, std::size_t count,
               std::size_t most) {
  std::size_t all = 0;
  std::size_t bytes = 0;
  for (const typed_column& one : columns) {
    all += one.characters.device != nullptr ? one.characters.size : 0;
  }
  for (const typed_column& one : columns) {
    if (all > most && one.characters.device != nullptr) {
      const region offsets(one.device->memory());
      bytes += offsets.element<std::uint64_t>(one.first + first + count) -
               offsets.element<std::uint64_t>(one.first + first);
    }
  }
  return bytes <= most;
}

}  // namespace

device_column on_device(const context& device, const typed_column& source) {
  if (!is_text(source.type)) {
    return {source.type, source.size, region::of(device, source, bytes_of(source.type)),
            region(device)};
  }
  const std::size_t count = source.size + 1;
  const region offsets =
      region::of(device, {source.host, source.device, count, source.first}, sizeof(std::uint64_t));
  raw_column characters = source.characters;
  if (source.device == nullptr) {
    const std::span given(static_cast<const std::uint64_t*>(source.host), count);
    characters.host = static_cast<const std::byte*>(characters.host) + given.front();
    characters.size = given.back() - given.front();
    if (given.front() != 0) {
      shift_offsets(offsets, count, 0 - given.front(), offsets, 0);
    }
  }
  return {source.type, source.size, offsets, region::of(device, characters, 1)};
}

void for_each_piece(
    const context& device, std::span<const typed_column> columns, std::size_t scratch_bytes,
    const std::function<void(std::size_t first, std::span<const device_column> piece)>& visit) {
  // Two host columns may be the same memory, and one kernel may not get two buffers over it.
  const bool in_place = std::ranges::count(columns, nullptr, &typed_column::device) == 1;
  const auto costs = [&](std::size_t first, std::size_t count) {
    return bytes_to_upload(columns, first, count);
  };
  piece_cutter pieces(device, columns.front().size, scratch_bytes, costs);
  while (pieces.advance()) {
    while (pieces.count > 1 &&
           !text_fits(columns, pieces.first, pieces.count, most_piece_scratch(device) / 2)) {
      pieces.count /= 2;
    }
    std::vector<device_column> piece;
    for (const typed_column& one : columns) {
      const typed_column part = rows_of(one, pieces.first, pieces.count);
      piece.push_back(in_place && !is_text(one.type)
                          ? device_column{one.type, part.size,
                                          reach_column(device, part, bytes_of(one.type)),
                                          region(device)}
                          : on_device(device, part));
    }
    visit(pieces.first, piece);
  }
}

}  // namespace copse::detail

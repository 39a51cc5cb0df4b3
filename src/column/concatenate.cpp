#include "column/concatenate.hpp"

#include <vector>

#include <copse/error.hpp>

#include "column/checks.hpp"
#include "column/offsets.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

/// The bytes that its strings have.
raw_column characters_of(const typed_column& text) {
  const auto offset = [&](std::size_t position) {
    return text.device == nullptr
               ? static_cast<const std::uint64_t*>(text.host)[position]
               : region(text.device->memory()).element<std::uint64_t>(text.first + position);
  };
  const std::size_t start = offset(0);
  return {text.characters.host, text.characters.device, offset(text.size) - start, start};
}

}  // namespace

column_buffers concatenate(const context& device, std::span<const typed_column> columns) {
  if (columns.empty()) {
    throw usage_error("there are no columns to concatenate");
  }
  const key_type type = columns[0].type;
  std::vector<raw_column> characters;
  std::size_t rows = 0;
  std::size_t bytes = 0;
  for (const typed_column& one : columns) {
    check_column(one, type, "columns");
    check_readable(device, one);
    rows += one.size;
    bytes += is_text(type) ? characters.emplace_back(characters_of(one)).size : 0;
  }
  column_buffers whole{{device, bytes_of(type), rows + (is_text(type) ? 1 : 0)}, std::nullopt};
  if (is_text(type)) {
    whole.characters.emplace(device, 1, bytes);
  }
  for (std::size_t i = rows = bytes = 0; i < columns.size(); rows += columns[i++].size) {
    raw_column elements = columns[i];
    if (!is_text(type)) {
      whole.elements.copy_in(rows, elements);
      continue;
    }
    raw_column text = characters[i];
    ++elements.size;
    shift_offsets(region::of(device, elements, bytes_of(type)), elements.size, bytes - text.first,
                  region(whole.elements.memory()), rows);
    if (text.device == nullptr) {
      text = {static_cast<const std::byte*>(text.host) + text.first, nullptr, text.size};
    }
    whole.characters->copy_in(bytes, text);
    bytes += text.size;
  }
  return whole;
}

}  // namespace copse::detail

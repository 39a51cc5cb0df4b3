#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <copse/detail/any_dictionary.hpp>
#include <copse/detail/typed_column.hpp>
#include <copse/strings.hpp>

#include "memory/region.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {

/// The `count` rows from `first` on.
inline typed_column rows_of(typed_column whole, std::size_t first, std::size_t count) {
  if (whole.device != nullptr) {
    whole.first += first;
  } else {
    whole.host = static_cast<const std::byte*>(whole.host) + first * bytes_of(whole.type);
  }
  whole.size = count;
  return whole;
}

/// A typed column with a share in its memory.
struct shared_column : typed_column {
  shared_column() = default;
  /// Without an owner, the caller keeps the memory alive.
  explicit shared_column(const typed_column& shown, std::shared_ptr<const void> memory = {})
      : typed_column(shown), owner(std::move(memory)) {}
  shared_column(column_buffers parts, key_type elements) {
    const auto held = std::make_shared<column_buffers>(std::move(parts));
    device = &held->elements;
    size = held->elements.size() - (held->characters ? 1 : 0);
    type = elements;
    if (held->characters) {
      characters = {nullptr, &*held->characters, held->characters->size()};
    }
    owner = held;
  }
  shared_column(buffer memory, key_type elements)
      : shared_column(column_buffers{std::move(memory), std::nullopt}, elements) {}
  explicit shared_column(text_buffers text)
      : shared_column({std::move(text.offsets), std::move(text.characters)}, {scalar::text}) {}

  [[nodiscard]] shared_column slice(std::size_t from, std::size_t count) const {
    return shared_column(rows_of(*this, from, count), owner);
  }

  /// Where kernels can read it.
  [[nodiscard]] region memory(const context& user) const {
    return region::of(user, *this, bytes_of(type));
  }
  /// For a caller that has made it on the device, whole, and gives it away.
  [[nodiscard]] buffer release() const { return {device->memory(), bytes_of(type), size}; }

  std::shared_ptr<const void> owner;
};

/// A byte for each row, which is not zero where it is flagged; or nothing, if none is.
using row_mask = std::optional<shared_column>;

inline std::vector<typed_column> views_of(std::span<const shared_column> columns) {
  return {columns.begin(), columns.end()};
}

/// A new column on the device, of unspecified content.
inline shared_column new_column(const context& device, std::size_t size, key_type type) {
  return {buffer(device, bytes_of(type), size), type};
}

/// The same, which `fill` gets as an output.
template <class Fill>
shared_column filled_column(const context& device, std::size_t size, key_type type, Fill fill) {
  buffer elements(device, bytes_of(type), size);
  fill(typed_output{{nullptr, &elements, size}, type});
  return {std::move(elements), type};
}

}  // namespace copse::detail

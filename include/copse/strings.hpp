#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <copse/array.hpp>
#include <copse/detail/packed_text.hpp>

namespace copse {

namespace detail {

struct text_buffers {
  buffer characters;
  buffer offsets;
};

/// Throws `usage_error` unless the offsets suit the characters.
text_buffers copy_text(const context& device, raw_column characters, raw_column offsets);

}  // namespace detail

/// A column of byte strings on the device, laid out as in Arrow: string `i` is the `characters()`
/// from `offsets()[i]` up to, but not including, `offsets()[i + 1]`. Strings compare as unsigned
/// bytes, and may have any length and any byte.
class strings {
 public:
  /// A copy of a host range of anything that converts to `std::string_view`.
  template <detail::host_text R = std::initializer_list<std::string_view>>
  strings(const copse::context& device, R&& texts)
      : strings(copy_of(device, detail::packed_text(texts))) {}

  /// A copy of bytes and of one more offset than there are strings, each from the host or the
  /// device. An offset that decreases or passes the bytes is a `usage_error`.
  template <class Bytes = std::initializer_list<std::uint8_t>>
  requires(sizeof(detail::element_t<Bytes>) == 1)
      strings(const copse::context& device, Bytes&& characters,
              const detail::batch<std::uint64_t>& offsets)
      : strings(detail::copy_text(device, detail::batch<detail::element_t<Bytes>>(characters).get(),
                                  offsets.get())) {}

  [[nodiscard]] std::size_t size() const noexcept {
    return offsets_.empty() ? 0 : offsets_.size() - 1;
  }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// Your own kernels can take these two.
  [[nodiscard]] const array<std::uint8_t>& characters() const noexcept { return characters_; }
  [[nodiscard]] const array<std::uint64_t>& offsets() const noexcept { return offsets_; }

  /// Waits for earlier work, then copies the strings out.
  [[nodiscard]] std::vector<std::string> to_vector() const {
    const std::vector<std::uint8_t> bytes = characters_.to_vector();
    const std::vector<std::uint64_t> bounds = offsets_.to_vector();
    const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    std::vector<std::string> texts;
    texts.reserve(size());
    for (std::size_t i = 0; i < size(); ++i) {
      texts.emplace_back(all.substr(bounds[i], bounds[i + 1] - bounds[i]));
    }
    return texts;
  }

 private:
  friend detail::internals;
  explicit strings(detail::text_buffers parts)
      : characters_(detail::internals::make<array<std::uint8_t>>(std::move(parts.characters))),
        offsets_(detail::internals::make<array<std::uint64_t>>(std::move(parts.offsets))) {}

  static detail::text_buffers copy_of(const copse::context& device,
                                      const detail::packed_text& packed) {
    return detail::copy_text(device, packed.get().characters,
                             detail::batch<std::uint64_t>(packed.offsets).get());
  }

  array<std::uint8_t> characters_;
  array<std::uint64_t> offsets_;
};

}  // namespace copse

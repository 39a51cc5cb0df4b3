#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include <copse/detail/typed_column.hpp>

namespace copse::detail {

template <class R>
concept host_text = std::ranges::input_range<R> &&
    std::convertible_to<std::ranges::range_reference_t<R>, std::string_view>;

/// Strings end to end, on the host.
struct packed_text {
  packed_text() = default;
  template <host_text R>
  explicit packed_text(R&& texts) {  // NOLINT(bugprone-forwarding-reference-overload): no range.
    if constexpr (std::ranges::sized_range<R>) {
      offsets.reserve(std::ranges::size(texts) + 1);
    }
    for (auto&& text : texts) {
      const std::string_view bytes = text;
      characters += bytes;
      offsets.push_back(characters.size());
    }
  }

  [[nodiscard]] typed_column get() const noexcept {
    return {{offsets.data(), nullptr, offsets.size() - 1},
            {scalar::text},
            {characters.data(), nullptr, characters.size()}};
  }

  std::string characters;
  std::vector<std::uint64_t> offsets{0};
};

}  // namespace copse::detail

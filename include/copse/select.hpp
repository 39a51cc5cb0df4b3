#pragma once

#include <concepts>
#include <cstddef>

#include <copse/column.hpp>
#include <copse/detail/columns.hpp>

namespace copse {

namespace detail {

buffer flagged_rows(const context& device, const typed_column& flags);
buffer flagged_rows(const context& device, const column& flags);
buffer first_rows(const context& device, std::size_t count);

struct where_function {
  template <number_range Flags>
  requires std::integral<element_t<Flags>>
  [[nodiscard]] auto operator()(const context& device, Flags&& flags) const {
    return delivered<device_resident<Flags>, array<row>>(
        flagged_rows(device, batch_of(flags).get()));
  }
  [[nodiscard]] array<row> operator()(const context& device, const column& flags) const {
    return internals::make<array<row>>(flagged_rows(device, flags));
  }
};

struct iota_function {
  template <integer Count>
  [[nodiscard]] array<row> operator()(const context& device, Count count) const {
    return internals::make<array<row>>(
        first_rows(device, exact<std::size_t>(count, "the number of rows")));
  }
};

}  // namespace detail

/// `where(device, flags)`: in order, the rows whose integer, of any width, is neither zero
/// nor null. Blocks.
inline constexpr detail::where_function where{};

/// `iota(device, n)`: an `array` of the rows from 0 to n - 1. Only enqueues.
inline constexpr detail::iota_function iota{};

}  // namespace copse

#pragma once

#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <type_traits>
#include <vector>

#include <copse/array.hpp>
#include <copse/detail/batch.hpp>
#include <copse/key.hpp>

namespace copse {

namespace detail {

void gather(column values, column rows, const void* fallback, std::size_t element_bytes,
            output_column out);

template <class R>
struct element_of : std::type_identity<std::ranges::range_value_t<R>> {};
template <class T>
struct element_of<array<T>> : std::type_identity<T> {};

template <class R>
concept gather_source =
    std::ranges::input_range<R> || device_range<R, typename std::remove_cvref_t<R>::value_type>;

}  // namespace detail

/// `values[r]` for each `r` of `rows`, or `fallback` where `r` is `npos` or past the end.
/// Each of the two is an `array` or a host range. Rows in an `array` give an `array`, and the call
/// only enqueues; rows on the host give a `std::vector`.
template <detail::gather_source Values, detail::any_range<row> Rows = std::initializer_list<row>>
[[nodiscard]] auto gather(
    Values&& values, Rows&& rows,
    const typename detail::element_of<std::remove_cvref_t<Values>>::type& fallback) {
  using value = std::remove_cvref_t<decltype(fallback)>;
  static_assert(std::is_trivially_copyable_v<value>, "values must be trivially copyable");
  const detail::batch<value> source(values);
  const detail::batch<row> wanted(rows);
  const auto fill = [&](auto result) {
    using element = typename decltype(result)::value_type;
    detail::gather(source.get(), wanted.get(), &fallback, sizeof(value),
                   detail::output_of<element>(result));
    return result;
  };
  if constexpr (detail::device_range<Rows, row>) {
    return fill(detail::uninitialized_array<value>(rows.context(), rows.size()));
  } else if constexpr (std::same_as<value, bool>) {
    const auto bytes = fill(std::vector<unsigned char>(wanted.get().size));
    return std::vector<bool>(bytes.begin(), bytes.end());
  } else if constexpr (detail::device_range<Values, value> && detail::plain_element<value>) {
    return fill(detail::host_result<value>(values.context(), wanted.get().size));
  } else {
    return fill(std::vector<value>(wanted.get().size, fallback));
  }
}

}  // namespace copse

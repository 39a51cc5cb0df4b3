#pragma once

#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <copse/array.hpp>
#include <copse/detail/columns.hpp>
#include <copse/detail/untyped_keys.hpp>
#include <copse/key.hpp>

namespace copse {

namespace detail {

void gather(raw_column values, raw_column rows, const void* fallback, std::size_t element_bytes,
            output_column out);

text_buffers gather_strings(const context& device, const typed_column& text,
                            const typed_column& rows, std::string_view fallback);

/// With `npos` for each that is null, or is no `row`.
buffer as_row_numbers(const column& rows);
column gather_column(const column& values, const column& rows, const column& fallback);

/// Views and pointers are elements like any other, which are copied as they are.
template <class R>
concept text_source = device_text<R> ||
    (host_text<R> && !std::is_trivially_copyable_v<element_t<R>>);

template <class R>
concept gather_source = !text_source<R> && requires {
  typename element_t<R>;
};

}  // namespace detail

/// `values[r]` for each `r` of `rows`, or `fallback` where `r` is `npos` or past the end.
/// Each of the two is an `array`, a slice or a host range. Rows in an `array` give an `array`, and
/// the call only enqueues; rows on the host give a `std::vector`.
template <detail::gather_source Values, detail::any_range<row> Rows = std::initializer_list<row>>
[[nodiscard]] auto gather(Values&& values, Rows&& rows, const detail::element_t<Values>& fallback) {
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
    return fill(detail::uninitialized_array<value>(wanted.get().device->owner(), rows.size()));
  } else if constexpr (std::same_as<value, bool>) {
    const auto bytes = fill(std::vector<unsigned char>(wanted.get().size));
    return std::vector<bool>(bytes.begin(), bytes.end());
  } else if constexpr (detail::device_range<Values, value> && detail::plain_element<value>) {
    return fill(detail::host_result<value>(source.get().device->owner(), wanted.get().size));
  } else {
    return fill(std::vector<value>(wanted.get().size, fallback));
  }
}

/// The same for `strings`, or a host range of `std::string`. Rows on the device give `strings`, and
/// rows on the host a `std::vector<std::string>`. Blocks.
template <detail::text_source Values, detail::any_range<row> Rows = std::initializer_list<row>>
[[nodiscard]] auto gather(Values&& values, Rows&& rows, std::string_view fallback) {
  constexpr bool on_device = detail::device_range<Rows, row>;
  if constexpr (on_device || detail::device_text<Values>) {
    const detail::batch<std::string> source(values);
    const detail::batch<row> wanted(rows);
    const detail::buffer* placed = (on_device ? wanted.get() : source.get()).device;
    return detail::delivered<on_device, strings>(
        detail::gather_strings(placed->owner(), source.get(), wanted.get(), fallback));
  } else if constexpr (std::ranges::random_access_range<Values> &&
                       std::ranges::sized_range<Values>) {
    std::vector<std::string> texts;
    for (const row wanted : rows) {
      if (wanted < std::ranges::size(values) && wanted != npos) {
        texts.emplace_back(std::ranges::begin(values)[wanted]);
      } else {
        texts.emplace_back(fallback);
      }
    }
    return texts;
  } else {
    std::vector<std::string> copy;
    for (auto&& text : values) {
      copy.emplace_back(text);
    }
    return gather(copy, rows, fallback);
  }
}

/// The same for rows in a `column` of integers, where a null or a negative one gives `fallback`
/// too. The result is on the device.
template <detail::gather_source Values, detail::untyped_column Rows>
[[nodiscard]] auto gather(Values&& values, Rows&& rows, const detail::element_t<Values>& fallback) {
  return gather(values, detail::internals::make<array<row>>(detail::as_row_numbers(rows)),
                fallback);
}
template <detail::text_source Values, detail::untyped_column Rows>
[[nodiscard]] strings gather(Values&& values, Rows&& rows, std::string_view fallback) {
  return gather(values, detail::internals::make<array<row>>(detail::as_row_numbers(rows)),
                fallback);
}

/// The same for values in a `column`, as a `column` on the device. Nulls stay nulls, and a category
/// gives its values. `fallback` is a number, a string or a `column` of one row, and must have an
/// exact value in the type. `take` gives a null in its place.
template <detail::row_source Rows = std::initializer_list<row>, class Fallback>
requires detail::untyped_column<Fallback> || detail::column_element<Fallback>
[[nodiscard]] column gather(const column& values, Rows&& rows, const Fallback& fallback) {
  const context& device = values.context();
  const column wanted = detail::as_column(device, rows);
  if constexpr (detail::untyped_column<Fallback>) {
    return detail::gather_column(values, wanted, fallback);
  } else if constexpr (detail::text_element<Fallback>) {
    return detail::gather_column(values, wanted,
                                 column(device, {std::string_view(fallback)}, type_id::text));
  } else {
    return detail::gather_column(values, wanted, column(device, {fallback}));
  }
}

}  // namespace copse

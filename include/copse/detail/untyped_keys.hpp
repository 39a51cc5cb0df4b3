#pragma once

// Keys that have a `column`, and how they reach the core.

#include <concepts>
#include <memory>
#include <ranges>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include <copse/column.hpp>
#include <copse/detail/columns.hpp>

namespace copse::detail {

template <class T>
concept untyped_column = std::same_as<std::remove_cvref_t<T>, column>;

template <class T>
concept untyped_range = std::ranges::input_range<T> && untyped_column<element_t<T>>;

template <class T>
inline constexpr bool is_untyped_tuple = false;
template <class... Columns>
inline constexpr bool is_untyped_tuple<std::tuple<Columns...>> = (untyped_column<Columns> || ...) &&
                                                                 ((untyped_column<Columns> ||
                                                                   key_column<Columns>)&&...);

/// A `column`, a range of them, or a tuple that has one among its typed columns.
template <class Key>
concept untyped_key =
    untyped_column<Key> || untyped_range<Key> || is_untyped_tuple<std::remove_cvref_t<Key>>;

template <class Key>
concept either_key = untyped_key<Key> || any_key<Key>;

/// The arguments of a call that goes by types known at run time.
template <class... Keys>
concept some_untyped = (untyped_key<Keys> || ...) && (either_key<Keys> && ...);

template <class Key>
inline constexpr bool starts_on_device = device_resident<Key>;
template <class First, class... Rest>
inline constexpr bool starts_on_device<std::tuple<First, Rest...>> = device_resident<First>;

template <class Key>
concept answers_on_device = untyped_key<Key> || starts_on_device<std::remove_cvref_t<Key>>;

/// A `column`, or a typed column of integers.
template <class Rows>
concept row_source = untyped_column<Rows> ||(integer<element_t<Rows>>&& number_range<Rows>);

/// Checks a typed column and shows it, where it lies. `packing` is kept as long as the result.
column shown_column(const context& device, const typed_column& elements,
                    std::shared_ptr<const void> packing);

/// Throws `usage_error` unless they are as many as a key may have, of one length and this context.
void check_untyped_key(const context& device, std::span<const column> key);

/// A typed column must outlive the result.
template <class Column>
column as_column(const context& device, Column& given) {
  if constexpr (untyped_column<Column>) {
    return given;
  } else {
    const auto packed = std::make_shared<decltype(batch_of(given))>(given);
    return shown_column(device, packed->get(), packed);
  }
}

template <class Key>
void add_columns(const context& device, Key& key, std::vector<column>& columns) {
  if constexpr (untyped_range<Key&>) {
    for (const column& one : key) {
      columns.push_back(one);
    }
  } else if constexpr (untyped_column<Key> || key_column<Key&>) {
    columns.push_back(as_column(device, key));
  } else {
    std::apply([&](auto&... each) { (add_columns(device, each, columns), ...); }, key);
  }
}

/// The checked columns of one key, which may come in parts. Typed ones must outlive the result.
template <class... Parts>
std::vector<column> columns_of(const context& device, Parts&... parts) {
  std::vector<column> columns;
  (add_columns(device, parts, columns), ...);
  check_untyped_key(device, columns);
  return columns;
}

}  // namespace copse::detail

#pragma once

// What a `column` is made from, and what it gives back.

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <copse/data_type.hpp>
#include <copse/detail/columns.hpp>

namespace copse {

namespace detail {

template <class T>
concept fixed_element = std::same_as<T, wide_integer> ||
    (std::is_arithmetic_v<T>&& key_type_of<T>().first != scalar::none);

template <class T>
concept text_element = std::convertible_to<const T&, std::string_view>;

template <class T>
concept column_element = fixed_element<T> || text_element<T>;

template <class T>
inline constexpr bool is_optional_element = false;
template <column_element T>
inline constexpr bool is_optional_element<std::optional<T>> = true;

template <class R>
concept optional_range = std::ranges::input_range<R> && is_optional_element<element_t<R>>;

template <class R>
concept column_source = text_column<R> || fixed_element<element_t<R>> || optional_range<R>;

/// What `column::values` can give.
template <class T>
concept readable_element = fixed_element<T> || std::same_as<T, std::string>;

/// The type of a column of these, unless its maker names another.
template <column_element T>
data_type usual_type() {
  if constexpr (text_element<T>) {
    return type_id::string;
  } else if constexpr (std::same_as<T, wide_integer>) {
    return data_type::decimal(38, 0);
  } else {
    return data_type::of<T>();
  }
}

struct given_elements {
  typed_column elements;
  data_type usual;
  /// A byte for each row, which is 1 for a null; or none.
  std::span<const std::uint8_t> nulls{};
  /// Whether they are whole arrays, which their owner gives up.
  bool given_away = false;
};

/// Calls `use(given_elements)`. `R` is as a forwarding reference deduces it.
template <class R, class Use>
auto with_elements(std::remove_reference_t<R>& range, Use use) {
  if constexpr (optional_range<R>) {
    using value = typename element_t<R>::value_type;
    std::conditional_t<text_element<value>, std::vector<std::string>, std::vector<value>> values;
    std::vector<std::uint8_t> nulls;
    for (const std::optional<value>& one : range) {
      nulls.push_back(one ? 0 : 1);
      values.push_back(one ? std::ranges::range_value_t<decltype(values)>(*one)
                           : std::ranges::range_value_t<decltype(values)>());
    }
    return use(given_elements{batch_of(values).get(), usual_type<value>(), nulls});
  } else {
    using value = typename std::conditional_t<text_column<R>, std::type_identity<std::string>,
                                              element_of<std::remove_cvref_t<R>>>::type;
    constexpr bool given_away = std::same_as<R, strings> || std::same_as<R, array<value>>;
    auto made = use(given_elements{batch_of(range).get(), usual_type<value>(), {}, given_away});
    if constexpr (given_away) {
      const R emptied = std::move(range);
    }
    return made;
  }
}

}  // namespace detail
}  // namespace copse

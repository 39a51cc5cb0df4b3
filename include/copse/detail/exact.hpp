#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include <copse/error.hpp>
#include <copse/key.hpp>

namespace copse::detail {

template <class T>
concept integer = std::integral<T> && !std::same_as<T, bool>;

/// `long` and `long long` are distinct types, but neither narrows to the other.
template <class A, class B>
concept same_element = std::same_as<A, B> ||(integer<A>&& integer<B> && sizeof(A) == sizeof(B) &&
                                             std::is_signed_v<A> == std::is_signed_v<B>);

/// A `T` that may stand for one `K`: the same type, an integer, or a `float` for a `double`.
template <class T, class K>
concept single = std::same_as<T, K> ||(integer<T>&& std::is_arithmetic_v<K>) ||
                 (std::same_as<T, float> && std::same_as<K, double>);

/// What a braced argument means where a key or a batch may stand.
template <class K>
using braced = std::conditional_t<is_pair<K>, K, std::initializer_list<K>>;

template <class To, class From>
constexpr bool holds_exactly(From value) {
  if constexpr (std::integral<To>) {
    return std::in_range<To>(+value);
  } else {
    const auto bits = static_cast<std::uint64_t>(+value);
    const std::uint64_t magnitude = std::cmp_less(+value, 0) ? 0 - bits : bits;
    return std::countl_zero(magnitude) + std::countr_zero(magnitude) >=
           64 - std::numeric_limits<To>::digits;
  }
}

/// Converts without changing the value, or throws `usage_error` that calls the value `what`.
template <class To, single<To> From>
To exact(From value, const char* what = "key") {
  if constexpr (integer<From> && !std::same_as<From, To>) {
    if (!holds_exactly<To>(value)) {
      const char* kind = std::floating_point<To> ? "float"
                         : std::is_signed_v<To>  ? "signed integer"
                                                 : "unsigned integer";
      throw usage_error(std::string(what) + " " + std::to_string(+value) + " does not fit a " +
                        std::to_string(sizeof(To) * 8) + "-bit " + kind + " exactly");
    }
  }
  return static_cast<To>(value);
}

}  // namespace copse::detail

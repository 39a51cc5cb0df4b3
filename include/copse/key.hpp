#pragma once

#include <compare>
#include <concepts>
#include <cstdint>

namespace copse {

/// What an index maps a key to: by default, the key's position in the input.
using row = std::uint32_t;

/// The answer where there is no row.
inline constexpr row npos = ~row{0};

namespace detail {

template <class T>
concept scalar_key = std::same_as<T, std::int32_t> || std::same_as<T, std::uint32_t> ||
    std::same_as<T, std::int64_t> || std::same_as<T, std::uint64_t> || std::same_as<T, float> ||
    std::same_as<T, double>;

}  // namespace detail

/// A key of two parts, ordered by `first`, then by `second`, and laid out as the same OpenCL C
/// struct. Containers order floats as NumPy does; the operators here follow the built-in ones.
template <detail::scalar_key A, detail::scalar_key B>
struct pair {
  A first;
  B second;

  friend auto operator<=>(const pair&, const pair&) = default;  // NOLINT(modernize-use-nullptr)
};

template <class A, class B>
pair(A, B) -> pair<A, B>;

namespace detail {

template <class T>
inline constexpr bool is_pair = false;
template <class A, class B>
inline constexpr bool is_pair<pair<A, B>> = true;

template <class T>
concept key = scalar_key<T> || is_pair<T>;

}  // namespace detail

}  // namespace copse

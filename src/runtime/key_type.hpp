#pragma once

#include <array>
#include <cstddef>

#include <copse/detail/type_name.hpp>

namespace copse::detail {

/// A string counts as its offset.
constexpr std::size_t bytes_of(scalar part) {
  constexpr std::array<std::size_t, 12> sizes{0, 4, 4, 4, 8, 8, 8, 1, 1, 2, 2, 8};
  return sizes.at(static_cast<std::size_t>(part));
}

/// As kernels take it.
constexpr std::uint32_t number_of(scalar part) { return static_cast<std::uint32_t>(part); }

constexpr bool is_floating(scalar part) { return part == scalar::f32 || part == scalar::f64; }

constexpr bool is_number(key_type type) {
  return type.first != scalar::none && type.first < scalar::text && type.second == scalar::none;
}

/// Whether an index can have it: a number of 32 or 64 bits, or a pair of them.
constexpr bool is_key(key_type type) {
  return type.first != scalar::none && type.first <= scalar::f64 && type.second <= scalar::f64;
}

constexpr bool is_text(key_type type) { return type == key_type{scalar::text}; }

/// The size of a key in memory, with a pair's padding.
constexpr std::size_t bytes_of(key_type type) {
  const std::size_t sum = bytes_of(type.first) + bytes_of(type.second);
  return sum == 12 ? 16 : sum;
}

/// Such as "uint" or "copse_pair_u32_i64".
std::string opencl_name(key_type type);

}  // namespace copse::detail

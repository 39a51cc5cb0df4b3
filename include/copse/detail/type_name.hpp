#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

#include <copse/detail/opencl.hpp>
#include <copse/key.hpp>

namespace copse::detail {

/// The values are part of the file format, and kernels/copse/word.h repeats them.
enum class scalar : std::uint8_t { none, u32, i32, f32, u64, i64, f64 };

/// A key type at run time. `second` is `none` unless it is a pair.
struct key_type {
  scalar first = scalar::none;
  scalar second = scalar::none;

  friend bool operator==(const key_type&, const key_type&) = default;
};

template <key K>
constexpr key_type key_type_of() {
  if constexpr (is_pair<K>) {
    return {key_type_of<decltype(K::first)>().first, key_type_of<decltype(K::second)>().first};
  } else if constexpr (std::floating_point<K>) {
    return {sizeof(K) == 4 ? scalar::f32 : scalar::f64};
  } else if constexpr (std::is_signed_v<K>) {
    return {sizeof(K) == 4 ? scalar::i32 : scalar::i64};
  } else {
    return {sizeof(K) == 4 ? scalar::u32 : scalar::u64};
  }
}

/// Such as "u32" or "u32_i64".
std::string name_of(key_type type);

/// The structs of the OpenCL header that stand for vectors, such as `cl_float4`.
template <class T>
concept opencl_vector = std::is_union_v<T> && std::is_array_v<decltype(T::s)>;

/// The name of `T` in OpenCL C, or an empty string for a type of the user's own.
template <class T>
std::string opencl_name() {
  if constexpr (std::is_enum_v<T>) {
    return opencl_name<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, bool>) {
    return "uchar";
  } else if constexpr (std::integral<T> && sizeof(T) <= 8) {
    const std::string sign = std::is_signed_v<T> || std::same_as<T, char> ? "" : "u";
    return sign + (sizeof(T) == 1   ? "char"
                   : sizeof(T) == 2 ? "short"
                   : sizeof(T) == 4 ? "int"
                                    : "long");
  } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
    return sizeof(T) == 4 ? "float" : "double";
  } else if constexpr (opencl_vector<T>) {
    using lanes = decltype(T::s);
    return opencl_name<std::remove_extent_t<lanes>>() + std::to_string(std::extent_v<lanes>);
  } else if constexpr (is_pair<T>) {
    return "copse_pair_" + name_of(key_type_of<T>());
  } else {
    return {};
  }
}

}  // namespace copse::detail

#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

#include <copse/detail/opencl.hpp>
#include <copse/key.hpp>

namespace copse::detail {

/// The values are part of the file format, and kernels/copse/codec.h repeats them.
enum class scalar : std::uint8_t { none, u32, i32, f32, u64, i64, f64, u8, i8, u16, i16, text };

/// The type of a key or of a column's elements at run time. `second` is `none` unless it is a pair,
/// and `first` too for a type of the user's own.
struct key_type {
  scalar first = scalar::none;
  scalar second = scalar::none;

  friend bool operator==(const key_type&, const key_type&) = default;
};

template <class T>
constexpr key_type key_type_of() {
  using enum scalar;
  if constexpr (is_pair<T>) {
    return {key_type_of<decltype(T::first)>().first, key_type_of<decltype(T::second)>().first};
  } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
    return {sizeof(T) == 4 ? f32 : f64};
  } else if constexpr (!std::integral<T> || sizeof(T) > 8) {
    return {};
  } else if constexpr (std::is_signed_v<T>) {
    return {sizeof(T) == 1 ? i8 : sizeof(T) == 2 ? i16 : sizeof(T) == 4 ? i32 : i64};
  } else {
    return {sizeof(T) == 1 ? u8 : sizeof(T) == 2 ? u16 : sizeof(T) == 4 ? u32 : u64};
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

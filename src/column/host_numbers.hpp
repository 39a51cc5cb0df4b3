#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <copse/detail/type_name.hpp>

namespace copse::detail {

/// From an address that need not be aligned.
template <class T>
T load_unaligned(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof(T));
  return value;
}

/// Calls `use` with a zero of that type of integer.
template <class Use>
auto with_integer(scalar type, Use use) {
  switch (type) {
    case scalar::i8:
      return use(std::int8_t{});
    case scalar::u8:
      return use(std::uint8_t{});
    case scalar::i16:
      return use(std::int16_t{});
    case scalar::u16:
      return use(std::uint16_t{});
    case scalar::i32:
      return use(std::int32_t{});
    case scalar::u32:
      return use(std::uint32_t{});
    case scalar::i64:
      return use(std::int64_t{});
    default:
      return use(std::uint64_t{});
  }
}

/// A copy of so many bytes is two vectors, and needs no call.
inline constexpr std::size_t short_copy_bytes = 32;

/// It may read and write up to `room` bytes.
inline void copy_string(const std::byte* from, std::size_t length, std::size_t room,
                        std::byte* to) {
  if (length <= short_copy_bytes && room >= short_copy_bytes) {
    std::memcpy(to, from, short_copy_bytes);
  } else {
    std::copy_n(from, length, to);
  }
}

}  // namespace copse::detail

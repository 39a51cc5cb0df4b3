#pragma once

#include <cstddef>

#include <copse/detail/type_name.hpp>

namespace copse::detail {

constexpr std::size_t bytes_of(scalar part) {
  return part == scalar::none ? 0 : part < scalar::u64 ? 4 : 8;
}

/// The size of a key in memory, with a pair's padding.
constexpr std::size_t bytes_of(key_type type) {
  const std::size_t sum = bytes_of(type.first) + bytes_of(type.second);
  return sum == 12 ? 16 : sum;
}

/// Such as "uint" or "copse_pair_u32_i64".
std::string opencl_name(key_type type);

}  // namespace copse::detail

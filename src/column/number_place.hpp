#pragma once

#include <cstdint>

#include "runtime/key_type.hpp"

namespace copse::detail {

/// As in kernels/column/number_place.h.
struct number_place {
  std::uint32_t type = 0;
  std::uint32_t step = 0;
  std::uint32_t first = 0;
};

/// Of numbers, or of the first or `second` halves of pairs.
inline number_place place_in(key_type type, bool second) {
  const scalar part = second ? type.second : type.first;
  const auto step = static_cast<std::uint32_t>(bytes_of(type) / bytes_of(part));
  return {number_of(part), step, second ? step / 2 : 0};
}

}  // namespace copse::detail

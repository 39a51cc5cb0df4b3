#pragma once

#include <cstdint>

namespace copse::detail {

enum class binary_operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
};

/// Its bits, from the lowest on, tell whether it holds if the left is less, equal or greater.
enum class relation : std::uint8_t {
  less = 1,
  equal,
  less_equal,
  greater,
  not_equal,
  greater_equal,
};

}  // namespace copse::detail

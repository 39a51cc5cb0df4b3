#pragma once

#include <cstddef>
#include <string>

namespace copse::detail {

/// For messages: "1 column", "2 columns".
inline std::string counted_columns(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " column" : " columns");
}

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <copse/copse.hpp>

namespace copse::test::workload {

using key = std::uint32_t;
using keys = std::vector<key>;

/// Members `first` to `first + count - 1` of one scattered sequence of distinct keys.
inline keys scattered(std::size_t first, std::size_t count) {
  keys made(count);
  for (std::size_t i = 0; i < count; ++i) {
    made[i] = static_cast<key>((first + i) * 2654435761U);
  }
  return made;
}

inline std::vector<row> rows_from(std::size_t first, std::size_t count) {
  std::vector<row> made(count);
  std::iota(made.begin(), made.end(), static_cast<row>(first));
  return made;
}

/// What `find` gives for `scattered(0, count)` where an index holds members `first` to `end - 1`,
/// each with its number as its row.
inline std::vector<row> answers(std::size_t count, std::size_t first, std::size_t end) {
  std::vector<row> made(count, npos);
  for (std::size_t i = first; i < end && i < count; ++i) {
    made[i] = static_cast<row>(i);
  }
  return made;
}

template <class Index>
concept editable = requires(Index index) {
  index.erase(key{});
};

}  // namespace copse::test::workload

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/arithmetic.hpp"

namespace copse::detail {

/// The levels of the tree in kernels/copse/reach_tree.h. Everything here counts words.
struct reach_tree_shape {
  /// Searches see only the first `searched` of the `size` words.
  reach_tree_shape(std::size_t size, std::size_t searched)
      : level_starts{0}, level_sizes{size}, words(round_up(size, 8)) {
    for (std::size_t nodes = searched / 8; nodes != 0; nodes /= 8) {
      level_starts.push_back(words);
      level_sizes.push_back(nodes);
      words += round_up(nodes, 8);
    }
  }

  std::vector<std::uint64_t> level_starts;
  std::vector<std::size_t> level_sizes;
  std::size_t words;
};

}  // namespace copse::detail

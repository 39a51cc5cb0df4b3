#pragma once

#include <cstddef>
#include <limits>

#include "runtime/tuning.hpp"

namespace copse::detail {

/// When a tree maps itself for single edits.
struct btree_tuning {
  explicit btree_tuning(const context_state& state) {
    if (state.device().shares_host_memory) {
      bytes_per_node_fetch = std::numeric_limits<std::size_t>::max();
    }
  }

  /// A trip to the device for nodes takes about as long as mapping this many bytes.
  std::size_t bytes_per_node_fetch = std::size_t{1} << 20;
};

}  // namespace copse::detail

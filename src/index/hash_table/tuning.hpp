#pragma once

#include <cstddef>

#include "runtime/tuning.hpp"

namespace copse::detail {

/// How batches of edits are cut.
struct hash_table_tuning {
  explicit hash_table_tuning(const context_state& /*state*/) {}

  /// Keys that are edited at a time. This bounds the scratch memory.
  std::size_t edit_max_keys = std::size_t{1} << 27;
};

}  // namespace copse::detail

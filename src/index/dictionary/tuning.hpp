#pragma once

#include "runtime/tuning.hpp"

namespace copse::detail {

/// How a dictionary sizes its table.
struct dictionary_tuning {
  explicit dictionary_tuning(const context_state& /*state*/) {}

  /// Multiplies the estimate of the number of keys, which by itself is seldom off by a tenth.
  double estimate_scale = 1;
};

}  // namespace copse::detail

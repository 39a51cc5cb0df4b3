#pragma once

#include <cstddef>

#include "runtime/tuning.hpp"

namespace copse::detail {

/// How keys are numbered.
struct key_tuning {
  explicit key_tuning(const context_state& /*state*/) {}

  /// One work-group numbers so many rows in less time than the launches of the other ways take.
  std::size_t most_few_rows = 4096;
  /// Fewer rows do not pay for the launches and waits that guess their bounds, or that enter the
  /// first of them in advance.
  std::size_t least_long_rows = std::size_t{1} << 22;
};

}  // namespace copse::detail

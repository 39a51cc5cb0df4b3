#pragma once

#include <cstddef>
#include <cstdint>

#include "launch/library_program.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

/// Those for the type of the times, on its kind of device.
library_program asof_kernels(const timed_codes& side, bool mirrored = false);

/// An as-of join as a merge, as in kernels/table/asof_sweep.cl.
struct asof_sweep {
  const timed_codes& left;
  const timed_codes& right;
  /// The codes are below this, or `npos`.
  std::size_t groups;

  /// Only on a CPU, where few cores each keep a table of all the codes, and only if both sides are
  /// in the order of their times.
  [[nodiscard]] bool applies() const;
  /// For each left row, the closest right one with its code on that side of it, or `npos`.
  [[nodiscard]] region closest(bool later, bool exact) const;
};

}  // namespace copse::detail

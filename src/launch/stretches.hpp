#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <copse/context.hpp>
#include <copse/ndrange.hpp>

#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {

/// Rows, cut into one stretch for each work-group: the argument of the kernels that use
/// kernels/algorithms/stretches.h.
struct stretches {
  stretches(const context& device, std::size_t rows) : count(static_cast<std::uint32_t>(rows)) {
    // Enough that the last few do not leave the device idle, and few enough for the host to read a
    // result of each.
    constexpr std::size_t groups_per_unit = 16;
    const std::size_t share = divide_up(rows, groups_per_unit * device.device().compute_units);
    per_group = static_cast<std::uint32_t>(round_up(std::max<std::size_t>(share, 1), step(device)));
  }

  /// A stretch is a multiple of this.
  static std::uint32_t step(const context& device) {
    return group_items(device.device()) == 1 ? 16384 : 1024;
  }

  [[nodiscard]] std::size_t groups() const { return divide_up(count, per_group); }
  [[nodiscard]] ndrange range(const context& device) const {
    return ndrange{groups() * group_items(device.device())};
  }

  std::uint32_t count;
  std::uint32_t per_group = 0;
};

}  // namespace copse::detail

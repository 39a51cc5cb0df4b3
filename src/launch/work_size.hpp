#pragma once

#include <array>
#include <cstddef>
#include <span>

#include <copse/device.hpp>
#include <copse/ndrange.hpp>

#include "launch/signature.hpp"

namespace copse::detail {

/// A kernel's work-group info.
struct kernel_limits {
  std::size_t max_work_group_size = 1;
  std::size_t preferred_multiple = 1;
  std::size_t local_memory = 0;
  std::size_t private_memory = 0;
  /// From `reqd_work_group_size`, or zeros.
  std::array<std::size_t, 3> required{};
};

struct work_size {
  std::array<std::size_t, 3> global;
  std::array<std::size_t, 3> local;

  [[nodiscard]] std::size_t group_items() const { return local[0] * local[1] * local[2]; }
};

/// Throws `usage_error` if no work-group size suits the request, the kernel and its local memory.
work_size choose_work_size(const device_info& device, const signature& kernel,
                           const kernel_limits& limits, const launch_request& request,
                           std::span<const argument> arguments);

/// The same work-groups and a few more, in layers along the third dimension, so that the first has
/// at most `most_items`, which is at least a work-group's.
work_size folded(work_size size, std::size_t most_items);

/// PoCL compiles a kernel for short ranges, and again once it meets a long one; but a kernel that
/// it has compiled for long ones serves all. This adds the work-groups that make a range long,
/// unless they have one work-item, which would make them slow.
work_size for_any_range(work_size size);

/// The bytes of a `local` argument, or 0 for any other. Saturates.
std::size_t local_bytes(const argument& given, std::size_t group_items);

}  // namespace copse::detail

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include <copse/device.hpp>

namespace copse::detail {

/// `ITEMS` in the library's kernels. A CPU runs a work-group on one core, where one
/// work-item that reads in order is quickest. Every vendor's GPUs allow 256.
inline std::size_t group_items(const device_info& device) {
  return device.kind == device_kind::cpu
             ? 1
             : std::min<std::size_t>(256, std::bit_floor(device.max_work_group_size));
}

}  // namespace copse::detail

#include "launch/work_size.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

using sizes = std::array<std::size_t, 3>;

// Enough to hide latency on GPUs, and few enough to balance the load on CPUs.
constexpr std::size_t usual_group_items = 256;
// In two or three dimensions, rows of this many work-items still read whole cache lines.
constexpr std::size_t usual_row_items = 32;

constexpr std::size_t saturated = std::numeric_limits<std::size_t>::max();

std::size_t saturating_product(std::size_t a, std::size_t b) {
  return b != 0 && a > saturated / b ? saturated : a * b;
}

std::string spelled(const sizes& values, unsigned dimensions) {
  std::string text = std::to_string(values[0]);
  for (unsigned axis = 1; axis < dimensions; ++axis) {
    text += " x " + std::to_string(values[axis]);
  }
  return text;
}

std::size_t local_total(const kernel_limits& limits, std::span<const argument> arguments,
                        std::size_t group_items) {
  std::size_t total = limits.local_memory;
  for (const argument& given : arguments) {
    total += std::min(local_bytes(given, group_items), saturated - total);
  }
  return total;
}

/// The largest divisor up to `most`, and a multiple of `preferred` if there is one.
std::size_t best_divisor(std::size_t size, std::size_t most, std::size_t preferred) {
  for (const std::size_t step : {preferred, std::size_t{1}}) {
    for (std::size_t candidate = most / step * step; candidate != 0; candidate -= step) {
      if (size % candidate == 0) {
        return candidate;
      }
    }
  }
  return 1;
}

/// A CPU's driver may compile a kernel again for each size of group, so an exact range gets one of
/// a few. A work-item alone in its group takes 8 ns longer, which in a long range soon outweighs
/// that compiling; so there, any divisor will do.
std::size_t common_divisor(std::size_t size, std::size_t most, std::size_t all_items) {
  constexpr std::size_t long_range = std::size_t{1} << 20;
  for (const std::size_t common : {usual_group_items, std::size_t{32}, std::size_t{8}}) {
    if (const std::size_t candidate = std::min(common, most); size % candidate == 0) {
      return candidate;
    }
  }
  return all_items < long_range ? 1 : best_divisor(size, most, 1);
}

sizes automatic_local(const device_info& device, const kernel_limits& limits,
                      const launch_request& request, std::span<const argument> arguments) {
  std::size_t room = std::min(limits.max_work_group_size, usual_group_items);
  while (room > 1 && local_total(limits, arguments, room) > device.local_memory) {
    room /= 2;
  }
  sizes local{1, 1, 1};
  const unsigned dimensions = request.global.dimensions;
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    const std::size_t size = request.global.sizes[axis];
    const std::size_t most = std::min(room, device.max_work_item_sizes[axis]);
    if (!request.round_up && device.kind == device_kind::cpu) {
      const sizes& all = request.global.sizes;
      local[axis] = common_divisor(size, most,
                                   saturating_product(all[0], saturating_product(all[1], all[2])));
    } else if (!request.round_up) {
      local[axis] = best_divisor(size, most, axis == 0 ? limits.preferred_multiple : 1);
    } else if (axis + 1 < dimensions) {
      local[axis] = std::min(most, std::bit_ceil(std::min(size, usual_row_items)));
    } else {
      // Not fitted to the size, since some drivers compile the kernel again for each local size.
      local[axis] = most;
    }
    room /= local[axis];
  }
  return local;
}

void check_local_size(const device_info& device, const signature& kernel,
                      const kernel_limits& limits, const launch_request& request,
                      const sizes& local) {
  const unsigned dimensions = request.global.dimensions;
  const auto refuse = [&](const std::string& reason) {
    throw usage_error(fmt::format("kernel '{}': the local size {} {}", kernel.name,
                                  spelled(local, std::max(dimensions, request.local.dimensions)),
                                  reason));
  };
  if (request.local.dimensions != 0 && request.local.dimensions != dimensions) {
    refuse(fmt::format("has {} dimensions, but the range has {}", request.local.dimensions,
                       dimensions));
  }
  if (limits.required[0] != 0 && local != limits.required) {
    refuse("is not the kernel's reqd_work_group_size, " + spelled(limits.required, 3));
  }
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    if (local[axis] == 0) {
      refuse("holds no work-item");
    }
    if (local[axis] > device.max_work_item_sizes[axis]) {
      refuse(fmt::format("is too large: {} allows {} in dimension {}, and this kernel {} in all",
                         device.name, device.max_work_item_sizes[axis], axis,
                         limits.max_work_group_size));
    }
    if (!request.round_up && request.global.sizes[axis] % local[axis] != 0) {
      refuse(fmt::format("does not divide the range {}; use at_least, and guard in the kernel",
                         spelled(request.global.sizes, dimensions)));
    }
    if (request.global.sizes[axis] > saturated - local[axis]) {
      refuse("rounds the range up past the largest size");
    }
  }
  if (local[0] * local[1] * local[2] > limits.max_work_group_size) {
    refuse(fmt::format("is too large: {} allows this kernel {} work-items in a group", device.name,
                       limits.max_work_group_size));
  }
}

void check_local_memory(const device_info& device, const signature& kernel,
                        const kernel_limits& limits, std::span<const argument> arguments,
                        std::size_t group_items) {
  const std::size_t total = local_total(limits, arguments, group_items);
  if (total <= device.local_memory) {
    return;
  }
  const auto bytes = [&](const argument& given) { return local_bytes(given, group_items); };
  const auto largest = std::ranges::max_element(arguments, {}, bytes);
  const std::size_t own = largest == arguments.end() ? 0 : bytes(*largest);
  throw usage_error(fmt::format(
      "{}: {} bytes of local memory asked for{}, but {} has {}; use less, or smaller work-groups",
      own != 0 ? describe_argument(kernel, static_cast<std::size_t>(largest - arguments.begin()))
               : fmt::format("kernel '{}'", kernel.name),
      own != 0 ? own : total,
      own != 0 && own != total ? fmt::format(" ({} with the kernel's other needs)", total) : "",
      device.name, device.local_memory));
}

}  // namespace

std::size_t local_bytes(const argument& given, std::size_t group_items) {
  if (given.kind == argument::form::local_per_item) {
    return saturating_product(given.bytes, group_items);
  }
  return given.kind == argument::form::local ? given.bytes : 0;
}

work_size folded(work_size size, std::size_t most_items) {
  const std::size_t groups = size.global[0] / size.local[0];
  size.global[2] = divide_up(groups, most_items / size.local[0]);
  size.global[0] = divide_up(groups, size.global[2]) * size.local[0];
  return size;
}

work_size for_any_range(work_size size) {
  constexpr std::size_t least_long_range = std::size_t{1} << 16;
  if (size.local[0] != 1) {
    size.global[0] = std::max(size.global[0], round_up(least_long_range, size.local[0]));
  }
  return size;
}

work_size choose_work_size(const device_info& device, const signature& kernel,
                           const kernel_limits& limits, const launch_request& request,
                           std::span<const argument> arguments) {
  work_size chosen{request.global.sizes, request.local.sizes};
  if (request.local.dimensions == 0 && limits.required[0] != 0) {
    std::copy_n(limits.required.begin(), request.global.dimensions, chosen.local.begin());
  } else if (request.local.dimensions == 0) {
    chosen.local = automatic_local(device, limits, request, arguments);
  }
  check_local_size(device, kernel, limits, request, chosen.local);
  check_local_memory(device, kernel, limits, arguments, chosen.group_items());
  for (std::size_t axis = 0; axis < chosen.global.size(); ++axis) {
    chosen.global[axis] = round_up(chosen.global[axis], chosen.local[axis]);
  }
  return chosen;
}

}  // namespace copse::detail

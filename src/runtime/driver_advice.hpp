#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <copse/device.hpp>

#include "runtime/driver_library.hpp"
#include "runtime/gpu_hardware.hpp"

namespace copse::detail {

/// What this machine has of OpenCL.
struct driver_survey {
  /// The drivers that are open, with devices or without.
  std::vector<std::string> platforms{};
  std::vector<device_info> devices{};
  /// The libraries that the search for drivers has tried.
  std::vector<opened_driver> tried{};
  std::vector<present_gpu> gpus{};
  /// As `driver_setting()` gives it.
  std::string setting{};
};

/// Why a device may be missing, and the cure: a line for each cause, each after a line break.
std::string driver_advice(const driver_survey& found);

/// The same for the GPUs that are there and cannot be used, or else nothing.
std::string gpu_advice(const driver_survey& found);

/// The same if the platform is PoCL and it cannot write its cache, or else nothing. PoCL hides its
/// device if it cannot make that folder, and fails to build programs if it cannot write in it.
std::string cache_advice(std::string_view platform);

}  // namespace copse::detail

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <copse/device.hpp>

namespace copse::detail {

/// What this machine has of OpenCL.
struct driver_survey {
  /// The names of the files in /etc/OpenCL/vendors.
  std::vector<std::string> registered{};
  /// The drivers that the loader has loaded, with devices or without.
  std::vector<std::string> platforms{};
  std::vector<device_info> devices{};
};

std::vector<std::string> registered_drivers();

/// Why a device may be missing, and the cure: a line for each cause, each after a line break.
std::string driver_advice(const driver_survey& found);

/// The same if the platform is PoCL and it cannot write its cache, or else nothing. PoCL hides its
/// device if it cannot make that folder, and fails to build programs if it cannot write in it.
std::string cache_advice(std::string_view platform);

}  // namespace copse::detail

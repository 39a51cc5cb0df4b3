#pragma once

#include <string>
#include <vector>

// Where drivers may lie that the OpenCL loader does not know of. Nothing here opens one.

namespace copse::detail {

inline constexpr const char* nvidia_library = "libnvidia-opencl.so.1";

/// The name of the variable with which the user has chosen the drivers, or an empty string.
std::string driver_setting();

/// Names for `dlopen`: NVIDIA's driver, and those registered in the system, in the active conda
/// environment and under `prefixes`. With a `driver_setting()`, only those in OCL_ICD_FILENAMES,
/// which some loaders ignore.
std::vector<std::string> driver_libraries(const std::vector<std::string>& prefixes);

}  // namespace copse::detail

#pragma once

#include <string_view>

#include <copse/detail/opencl.hpp>

namespace copse::detail {

inline constexpr std::string_view pocl_platform = "Portable Computing Language";

inline cl_uint vendor_of(cl_device_id device) {
  cl_uint vendor = 0;
  clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof(vendor), &vendor, nullptr);
  return vendor;
}

/// CLHPP's answer has another type in its newer versions.
inline cl_platform_id platform_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
  return platform;
}

inline bool made_by_nvidia(cl_device_id device) { return vendor_of(device) == 0x10DE; }
inline bool made_by_amd(cl_device_id device) { return vendor_of(device) == 0x1002; }

}  // namespace copse::detail

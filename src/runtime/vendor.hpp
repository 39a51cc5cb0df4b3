#pragma once

#include <copse/detail/opencl.hpp>

namespace copse::detail {

inline cl_uint vendor_of(cl_device_id device) {
  cl_uint vendor = 0;
  clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof(vendor), &vendor, nullptr);
  return vendor;
}

inline bool made_by_nvidia(cl_device_id device) { return vendor_of(device) == 0x10DE; }
inline bool made_by_amd(cl_device_id device) { return vendor_of(device) == 0x1002; }

}  // namespace copse::detail

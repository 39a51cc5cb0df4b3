#pragma once

#include <copse/detail/opencl.hpp>

namespace copse::detail {

inline bool made_by_nvidia(cl_device_id device) {
  constexpr cl_uint nvidia = 0x10DE;
  cl_uint vendor = 0;
  clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof(vendor), &vendor, nullptr);
  return vendor == nvidia;
}

}  // namespace copse::detail

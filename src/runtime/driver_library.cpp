#include "runtime/driver_library.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <dlfcn.h>
#include <link.h>

namespace copse::detail {
namespace {

/// How every object of a driver starts, by the extension cl_khr_icd.
struct icd_object {
  /// The driver's functions, in the order of <CL/cl_icd.h>.
  void** functions;
  /// Only in the extension's second version, where it is for the loader to set.
  void* loader_data;
};

/// Stands in the first of the functions of a driver of the second version.
constexpr std::uintptr_t second_version_tag = sizeof(void*) == 8 ? 0x4F50454E434C3331 : 0x434C3331;
constexpr std::size_t device_ids_slot = 2;

const icd_object& as_icd_object(const void* handle) {
  return *static_cast<const icd_object*>(handle);
}

/// "libpocl" for "/usr/lib/libpocl.so.2".
std::string_view library_stem(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.substr(0, path.find(".so"));
}

bool has_loaded_namesake(std::string_view library) {
  return dl_iterate_phdr(
             [](dl_phdr_info* loaded, std::size_t, void* wanted) {
               return static_cast<int>(library_stem(loaded->dlpi_name) ==
                                       library_stem(*static_cast<std::string_view*>(wanted)));
             },
             &library) != 0;
}

/// What a call that lists handles, such as clGetPlatformIDs, lists; nothing if it fails.
template <class Handle, class Call>
std::vector<Handle> listed_by(const Call& call) {
  cl_uint count = 0;
  if (call(0, nullptr, &count) != CL_SUCCESS || count == 0) {
    return {};
  }
  std::vector<Handle> handles(count);
  return call(count, handles.data(), nullptr) == CL_SUCCESS ? handles : std::vector<Handle>();
}

/// A newer loader calls a driver of the second version through the loader's data, and crashes if
/// there is none. In ocl-icd and in Khronos' loader alike, that is a table of the functions, so the
/// one that the driver keeps for older loaders serves.
bool make_callable(cl_platform_id platform, void* data_setter) {
  if (platform == nullptr || as_icd_object(platform).functions == nullptr) {
    return false;
  }
  const icd_object& object = as_icd_object(platform);
  if (reinterpret_cast<std::uintptr_t>(object.functions[0]) != second_version_tag) {
    return true;
  }
  const auto set_data = reinterpret_cast<cl_int (*)(cl_platform_id, void*)>(data_setter);
  const auto get_devices =
      reinterpret_cast<decltype(&clGetDeviceIDs)>(object.functions[device_ids_slot]);
  if (set_data == nullptr || get_devices == nullptr ||
      (object.loader_data == nullptr && set_data(platform, object.functions) != CL_SUCCESS)) {
    return false;
  }
  // Devices take the data from their platform when they are made, which may have been earlier.
  return std::ranges::all_of(
      listed_by<cl_device_id>([&](cl_uint room, cl_device_id* devices, cl_uint* count) {
        return get_devices(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
      }),
      [](cl_device_id device) { return as_icd_object(device).loader_data != nullptr; });
}

}  // namespace

opened_driver open_driver(const std::string& library) {
  opened_driver driver{.library = library};
  // A second copy would list the same devices, and its plug-ins would bind to the first.
  const bool known = has_loaded_namesake(library);
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | (known ? RTLD_NOLOAD : 0));
  if (handle == nullptr) {
    const char* failure = dlerror();
    driver.failure = known || failure == nullptr ? "" : failure;
    return driver;
  }
  const auto address_of =
      reinterpret_cast<void* (*)(const char*)>(dlsym(handle, "clGetExtensionFunctionAddress"));
  void* get_platforms = address_of != nullptr ? address_of("clIcdGetPlatformIDsKHR") : nullptr;
  if (get_platforms == nullptr) {
    driver.failure = "it is no OpenCL driver";
    return driver;
  }
  driver.platforms =
      listed_by<cl_platform_id>(reinterpret_cast<decltype(&clGetPlatformIDs)>(get_platforms));
  std::erase_if(driver.platforms, [&](cl_platform_id platform) {
    return !make_callable(platform, address_of("clIcdSetPlatformDispatchDataKHR"));
  });
  return driver;
}

}  // namespace copse::detail

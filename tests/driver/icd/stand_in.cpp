// A driver with one GPU, which can be listed but not opened. COPSE_TEST_ICD may hold these words:
//   second-version   it is of cl_khr_icd's second version, and aborts where a newer loader would
//   early-device     its device was made before any loader set the platform's data
//   no-svm           its device has no shared virtual memory

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include <copse/detail/opencl.hpp>
// After the header that sets the version.
#include <CL/cl_icd.h>

namespace {

struct object {
  cl_icd_dispatch* functions;
  const cl_icd_dispatch* loader_data;
};

cl_icd_dispatch functions{};
object platform{&functions, nullptr};
object device{&functions, nullptr};

bool poses(const char* word) {
  const char* words = std::getenv("COPSE_TEST_ICD");
  return words != nullptr && std::strstr(words, word) != nullptr;
}

struct reply {
  std::size_t room;
  void* place;
  std::size_t* size;

  cl_int bytes(const void* value, std::size_t count) const {
    if (size != nullptr) {
      *size = count;
    }
    if (place != nullptr && room >= count) {
      std::memcpy(place, value, count);
    }
    return place == nullptr || room >= count ? CL_SUCCESS : CL_INVALID_VALUE;
  }
  cl_int text(const char* value) const { return bytes(value, std::strlen(value) + 1); }
  template <class T>
  cl_int number(T value) const {
    return bytes(&value, sizeof value);
  }
};

template <class Handle>
cl_int list(object& only, Handle* handles, cl_uint* count) {
  if (handles != nullptr) {
    *handles = reinterpret_cast<Handle>(&only);
  }
  if (count != nullptr) {
    *count = 1;
  }
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id, cl_platform_info name, std::size_t room, void* place,
                     std::size_t* size) {
  return reply{room, place, size}.text(name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                       : name == CL_PLATFORM_VERSION  ? "OpenCL 3.0 "
                                                                      : COPSE_STAND_IN);
}

cl_int device_ids(cl_platform_id, cl_device_type type, cl_uint, cl_device_id* ids, cl_uint* count) {
  return (type & CL_DEVICE_TYPE_GPU) == 0 ? CL_DEVICE_NOT_FOUND : list(device, ids, count);
}

cl_int device_info(cl_device_id, cl_device_info name, std::size_t room, void* place,
                   std::size_t* size) {
  if (poses("second-version") &&
      (device.loader_data == nullptr || device.loader_data->clGetDeviceInfo != device_info)) {
    std::abort();
  }
  const reply answer{room, place, size};
  switch (name) {
    case CL_DEVICE_NAME:
      return answer.text("stand-in of " COPSE_STAND_IN);
    case CL_DEVICE_PLATFORM:
      return answer.number(reinterpret_cast<std::uintptr_t>(&platform));
    case CL_DEVICE_TYPE:
      return answer.number<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_SVM_CAPABILITIES:
      return answer.number<cl_bitfield>(poses("no-svm") ? 0 : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    case CL_DEVICE_ADDRESS_BITS:
      return answer.number<cl_uint>(8 * sizeof(void*));
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_AVAILABLE:
      return answer.number<cl_bool>(CL_TRUE);
    default:
      return CL_INVALID_VALUE;
  }
}

cl_int count_reference(cl_device_id) { return CL_SUCCESS; }

cl_int platform_ids(cl_uint, cl_platform_id* ids, cl_uint* count) {
  if (poses("second-version")) {
    constexpr std::uint64_t tag = 0x4F50454E434C3331;
    std::memcpy(&functions.clGetPlatformIDs, &tag, sizeof(void*));
    std::memcpy(&functions.clUnloadCompiler, &tag, sizeof(void*));
  }
  functions.clGetPlatformInfo = platform_info;
  functions.clGetDeviceIDs = device_ids;
  functions.clGetDeviceInfo = device_info;
  functions.clRetainDevice = functions.clReleaseDevice = count_reference;
  return list(platform, ids, count);
}

cl_int set_loader_data(cl_platform_id, void* data) {
  platform.loader_data = static_cast<const cl_icd_dispatch*>(data);
  device.loader_data = poses("early-device") ? nullptr : platform.loader_data;
  return CL_SUCCESS;
}

}  // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  return name == "clIcdGetPlatformIDsKHR"            ? reinterpret_cast<void*>(platform_ids)
         : name == "clGetPlatformInfo"               ? reinterpret_cast<void*>(platform_info)
         : name == "clIcdSetPlatformDispatchDataKHR" ? reinterpret_cast<void*>(set_loader_data)
                                                     : nullptr;
}

// What a device says of itself under a pose.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <copse/detail/opencl.hpp>
// It needs the version that the header above chooses.
#include <CL/cl_ext.h>

#include "breaches.hpp"
#include "driver/strict_driver.hpp"
#include "external_memory.hpp"
#include "real_driver.hpp"

namespace copse::test::strict {
namespace {

struct pose_state {
  pose_state() {
    if (const char* names = std::getenv("COPSE_TEST_POSE")) {
      taken = pose_named(names);
    }
  }

  std::mutex mutex;
  pose taken;
};

pose exchange_pose(const pose& next) {
  auto& state = the<pose_state>();
  const std::lock_guard lock(state.mutex);
  return std::exchange(state.taken, next);
}

template <class T>
void cap(void* value, std::size_t limit) {
  T& number = *static_cast<T*>(value);
  number = std::min<T>(number, limit);
}

void pose_as_discrete(cl_device_info name, void* value) {
  if (name == CL_DEVICE_TYPE) {
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  } else if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) {
    *static_cast<cl_bool*>(value) = CL_FALSE;
  } else if (name == CL_DEVICE_LOCAL_MEM_TYPE) {
    *static_cast<cl_device_local_mem_type*>(value) = CL_LOCAL;
  } else if (name == CL_DEVICE_SVM_CAPABILITIES) {
    *static_cast<cl_device_svm_capabilities*>(value) &= CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
  }
}

void pose_with_few_features(cl_device_info name, void* value) {
  if (name == CL_DEVICE_DOUBLE_FP_CONFIG) {
    *static_cast<cl_device_fp_config*>(value) = 0;
  } else if (name == CL_DEVICE_EXTENSIONS) {
    for (const char* hidden :
         {"cl_khr_fp64", "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"}) {
      if (char* found = std::strstr(static_cast<char*>(value), hidden)) {
        std::fill_n(found, std::strlen(hidden), ' ');
      }
    }
  }
}

cl_int give_text(std::string_view text, size_t size, void* value, size_t* size_out) {
  if (size_out != nullptr) {
    *size_out = text.size() + 1;
  }
  if (value != nullptr) {
    if (size <= text.size()) {
      return CL_INVALID_VALUE;
    }
    *std::ranges::copy(text, static_cast<char*>(value)).out = '\0';
  }
  return CL_SUCCESS;
}

}  // namespace

pose pose_named(std::string_view names) {
  pose named;
  std::istringstream list{std::string(names)};
  for (std::string name; std::getline(list, name, ',');) {
    if (name == "discrete") {
      named.discrete = true;
    } else if (name == "nvidia") {
      named.nvidia = true;
    } else if (name == "amd") {
      named.amd = true;
      named.work_group_size = std::min<std::size_t>(named.work_group_size, 256);
      named.local_memory = std::min<std::size_t>(named.local_memory, std::size_t{64} << 10);
      named.global_size = (std::size_t{1} << 20) - 1;
    } else if (name == "few-features") {
      named.few_features = true;
    } else if (name == "no-svm") {
      named.no_svm = true;
    } else if (name == "little-memory") {
      named.memory = std::size_t{512} << 20;
      named.max_allocation = named.memory / 4;
    } else if (name == "small-groups") {
      named.work_group_size = 64;
      named.local_memory = std::size_t{16} << 10;
    } else {
      throw std::invalid_argument("no pose is called '" + name +
                                  "'; choose from discrete, little-memory, small-groups, nvidia, "
                                  "amd, few-features, no-svm");
    }
  }
  return named;
}

pose current_pose() {
  auto& state = the<pose_state>();
  const std::lock_guard lock(state.mutex);
  return state.taken;
}

scoped_pose::scoped_pose(const pose& lesser) : saved_(exchange_pose(lesser)) {}
scoped_pose::~scoped_pose() { exchange_pose(saved_); }

}  // namespace copse::test::strict

using namespace copse::test::strict;

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* size_out) {
  const pose lesser = current_pose();
  if (name == CL_DEVICE_NAME && lesser.llvmpipe) {
    return give_text("llvmpipe (posed)", size, value, size_out);
  }
  if (name == CL_DEVICE_UUID_KHR && has_stand_in_for_cuda()) {
    std::memset(value, 1, size);  // That of its first card.
    return CL_SUCCESS;
  }
  const cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, size_out);
  if (status != CL_SUCCESS || value == nullptr) {
    return status;
  }
  if (lesser.few_features) {
    pose_with_few_features(name, value);
  }
  if (lesser.discrete) {
    pose_as_discrete(name, value);
  }
  if (name == CL_DEVICE_SVM_CAPABILITIES && lesser.no_svm) {
    *static_cast<cl_device_svm_capabilities*>(value) = 0;
  } else if (name == CL_DEVICE_VENDOR_ID && lesser.nvidia) {
    *static_cast<cl_uint*>(value) = 0x10DE;
  } else if (name == CL_DEVICE_VENDOR_ID && lesser.amd) {
    *static_cast<cl_uint*>(value) = 0x1002;
  } else if (name == CL_DEVICE_GLOBAL_MEM_SIZE) {
    cap<cl_ulong>(value, lesser.memory);
  } else if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) {
    cap<cl_ulong>(value, std::min(lesser.max_allocation, lesser.memory));
  } else if (name == CL_DEVICE_LOCAL_MEM_SIZE) {
    cap<cl_ulong>(value, lesser.local_memory);
  } else if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) {
    cap<size_t>(value, lesser.work_group_size);
  } else if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES) {
    for (int axis = 0; axis < 3; ++axis) {
      cap<size_t>(static_cast<size_t*>(value) + axis, lesser.work_group_size);
    }
  }
  return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void* value,
                                size_t* size_out) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, size_out);
  if (status == CL_SUCCESS && value != nullptr &&
      (name == CL_KERNEL_WORK_GROUP_SIZE || name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)) {
    cap<size_t>(value, current_pose().work_group_size);
  }
  return status;
}

#include "memory/cuda_buffer.hpp"

#include <array>

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <unistd.h>

#include <copse/error.hpp>

#include "runtime/context_state.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/vendor.hpp"

namespace copse::detail {

std::optional<int> card_of(cl_device_id device) {
  cuda::uuid own{};
  const cl_int status = clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, own.size(), &own, nullptr);
  return status == CL_SUCCESS ? cuda::card_with(own) : std::nullopt;
}

cuda_buffer::handover::handover(cl_device_id device, const char* call)
    : name(call),
      function(reinterpret_cast<decltype(function)>(
          clGetExtensionFunctionAddressForPlatform(platform_of(device), call))) {
  if (function == nullptr) {
    throw no_device("its OpenCL driver lacks cl_khr_external_memory; a newer one has it");
  }
}

void cuda_buffer::handover::operator()(context_state& state, cl_mem buffer) const {
  state.submit(name, [&](cl_command_queue queue, cl_event* done) {
    return function(queue, 1, &buffer, 0, nullptr, done);
  });
}

cuda_buffer::cuda_buffer(context_state& state, std::size_t bytes)
    : state_(state),
      acquire_(state.device().native, "clEnqueueAcquireExternalMemObjectsKHR"),
      release_(state.device().native, "clEnqueueReleaseExternalMemObjectsKHR"),
      memory_(card_of(state.device().native).value(), bytes) {
  // Linking to it would make all of Copse need a loader of OpenCL 3.0.
  const auto create = reinterpret_cast<decltype(&clCreateBufferWithProperties)>(
      dlsym(RTLD_DEFAULT, "clCreateBufferWithProperties"));
  if (create == nullptr) {
    throw no_device("libOpenCL is older than OpenCL 3.0; install a newer one");
  }
  const int descriptor = memory_.exported();
  const std::array<cl_mem_properties, 3> properties{CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
                                                    static_cast<cl_mem_properties>(descriptor), 0};
  cl_int status = CL_SUCCESS;
  buffer_() = create(state.native()(), properties.data(), CL_MEM_READ_WRITE, memory_.bytes(),
                     nullptr, &status);
  if (status != CL_SUCCESS) {
    // Otherwise it belongs to the driver.
    close(descriptor);
  }
  check(status, "clCreateBufferWithProperties");
  acquire_(state_, native());
}

cuda_buffer::~cuda_buffer() {
  if (forked()) {
    buffer_() = nullptr;
    return;
  }
  // If a buffer goes while OpenCL has it, NVIDIA's driver later hangs in clReleaseContext.
  if (!cuda_has_it_) {
    cl_mem held = native();
    release_.function(state_.queue()(), 1, &held, 0, nullptr, nullptr);
  }
  state_.queue().finish();
}

void cuda_buffer::leave_to_cuda() const {
  if (!cuda_has_it_) {
    release_(state_, native());
    cuda_has_it_ = true;
  }
  state_.finish();
}

void cuda_buffer::take_back() const {
  if (cuda_has_it_) {
    cuda::wait(memory_.card());
    take_back_unseen();
  }
}

void cuda_buffer::take_back_unseen() const {
  acquire_(state_, native());
  cuda_has_it_ = false;
}

}  // namespace copse::detail

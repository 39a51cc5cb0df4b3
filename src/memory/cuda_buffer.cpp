#include "memory/cuda_buffer.hpp"

#include <array>

#include <CL/cl_ext.h>
#include <unistd.h>

#include <copse/error.hpp>

#include "runtime/context_state.hpp"

namespace copse::detail {

std::optional<int> card_of(cl_device_id device) {
  cuda::uuid own{};
  const cl_int status = clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, own.size(), &own, nullptr);
  return status == CL_SUCCESS ? cuda::card_with(own) : std::nullopt;
}

cuda_buffer::handover::handover(cl_device_id device, const char* call)
    : name(call),
      function(reinterpret_cast<decltype(function)>(clGetExtensionFunctionAddressForPlatform(
          cl::Device(device, true).getInfo<CL_DEVICE_PLATFORM>(), call))) {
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
  const int descriptor = memory_.exported();
  const std::array<cl_mem_properties, 3> properties{CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
                                                    static_cast<cl_mem_properties>(descriptor), 0};
  cl_int status = CL_SUCCESS;
  buffer_() = clCreateBufferWithProperties(state.native()(), properties.data(), CL_MEM_READ_WRITE,
                                           memory_.bytes(), nullptr, &status);
  if (status != CL_SUCCESS) {
    // Otherwise it belongs to the driver.
    close(descriptor);
  }
  check(status, "clCreateBufferWithProperties");
  acquire_(state_, native());
}

cuda_buffer::~cuda_buffer() { state_.queue().finish(); }

void cuda_buffer::give_cuda_a_turn(const std::function<void()>& work) const {
  release_(state_, native());
  try {
    state_.finish();
    work();
  } catch (...) {
    acquire_(state_, native());
    throw;
  }
  acquire_(state_, native());
}

}  // namespace copse::detail

// In a process that has loaded the stand-in for CUDA's driver, the device imports its memory. The
// buffer has a copy of its own, so each side sees the other's writes only after a handover.

#include "external_memory.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

#include <unistd.h>

#include "breaches.hpp"
#include "ledger.hpp"
#include "real_driver.hpp"

namespace copse::test::strict {
namespace {

struct imported_memory {
  int descriptor;
  std::size_t bytes;
  bool acquired = false;
};

struct imports {
  std::mutex mutex;
  std::map<cl_mem, imported_memory> by_buffer;
};

void CL_CALLBACK forget(cl_mem buffer, void* /*unused*/) {
  const std::lock_guard lock(the<imports>().mutex);
  const imported_memory memory = the<imports>().by_buffer.extract(buffer).mapped();
  if (memory.acquired) {
    report("clReleaseMemObject",
           "OpenCL still has the imported memory, which hangs NVIDIA's driver");
  }
  close(memory.descriptor);
}

using handover = cl_int(CL_API_CALL*)(cl_command_queue, cl_uint, const cl_mem*, cl_uint,
                                      const cl_event*, cl_event*);

template <bool Acquire>
std::atomic<handover> real_handover;

template <bool Acquire>
cl_int CL_API_CALL really_hand_over(cl_command_queue queue, cl_uint count, const cl_mem* buffers,
                                    cl_uint waits, const cl_event* wait_list, cl_event* done) {
  const cl_int status =
      real_handover<Acquire>.load()(queue, count, buffers, waits, wait_list, done);
  if (status == CL_SUCCESS && done != nullptr) {
    made(*done, "an event");
  }
  return status;
}

template <bool Acquire>
cl_int CL_API_CALL hand_over(cl_command_queue queue, cl_uint /*one*/, const cl_mem* buffer,
                             cl_uint waits, const cl_event* wait_list, cl_event* done) {
  std::unique_lock lock(the<imports>().mutex);
  imported_memory& memory = the<imports>().by_buffer.at(*buffer);
  lock.unlock();
  if (memory.acquired == Acquire) {
    report("a handover", "that side has the memory already");
    return CL_INVALID_OPERATION;
  }
  memory.acquired = Acquire;
  std::vector<std::byte> content(memory.bytes);
  const auto all = static_cast<ssize_t>(memory.bytes);
  if (Acquire && pread(memory.descriptor, content.data(), memory.bytes, 0) != all) {
    return CL_OUT_OF_RESOURCES;
  }
  const cl_int status = Acquire ? clEnqueueWriteBuffer(queue, *buffer, CL_TRUE, 0, memory.bytes,
                                                       content.data(), waits, wait_list, done)
                                : clEnqueueReadBuffer(queue, *buffer, CL_TRUE, 0, memory.bytes,
                                                      content.data(), waits, wait_list, done);
  return Acquire || pwrite(memory.descriptor, content.data(), memory.bytes, 0) == all
             ? status
             : CL_OUT_OF_RESOURCES;
}

template <bool Acquire>
void* handover_for(void* real) {
  if (has_stand_in_for_cuda()) {
    return reinterpret_cast<void*>(hand_over<Acquire>);
  }
  if (real == nullptr) {
    return nullptr;
  }
  real_handover<Acquire> = reinterpret_cast<handover>(real);
  return reinterpret_cast<void*>(really_hand_over<Acquire>);
}

}  // namespace

bool has_stand_in_for_cuda() { return dlsym(RTLD_DEFAULT, "stand_in_holdings") != nullptr; }

}  // namespace copse::test::strict

using namespace copse::test::strict;

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  void* real = REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
  if (!std::string_view(name).ends_with("ExternalMemObjectsKHR")) {
    return real;
  }
  return std::string_view(name).starts_with("clEnqueueAcquire") ? handover_for<true>(real)
                                                                : handover_for<false>(real);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  if (!has_stand_in_for_cuda()) {
    return made(REAL(clCreateBufferWithProperties)(context, properties, flags, size, host, status),
                "a buffer");
  }
  cl_mem buffer = clCreateBuffer(context, flags, size, host, status);
  if (buffer != nullptr) {
    const std::lock_guard lock(the<imports>().mutex);
    the<imports>().by_buffer[buffer] = {static_cast<int>(properties[1]), size};
    clSetMemObjectDestructorCallback(buffer, forget, nullptr);
  }
  return buffer;
}

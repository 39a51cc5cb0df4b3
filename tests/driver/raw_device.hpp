#pragma once

#include <cstddef>
#include <vector>

#include <copse/program.hpp>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/test_device.hpp"

namespace copse::test {

/// A fixture for raw OpenCL calls, which bypass the library's own checks. Sizes count ints.
class raw_device {
 public:
  static constexpr std::size_t allocation_ints = 64;

  raw_device() = default;
  raw_device(const raw_device&) = delete;
  raw_device& operator=(const raw_device&) = delete;
  ~raw_device() {
    for (cl_command_queue each : {queue, other_queue}) {
      clFinish(each);
      clReleaseCommandQueue(each);
    }
    for (void* each : allocations_) {
      clSVMFree(context, each);
    }
    clReleaseKernel(copy_kernel);
    clReleaseKernel(walk_kernel);
  }

  int* allocate() {
    allocations_.push_back(
        clSVMAlloc(context, CL_MEM_READ_WRITE, allocation_ints * sizeof(int), 0));
    REQUIRE(allocations_.back() != nullptr);
    return static_cast<int*>(allocations_.back());
  }

  cl_int map(int* first, std::size_t count, cl_map_flags flags) const {
    return clEnqueueSVMMap(queue, CL_TRUE, flags, first, count * sizeof(int), 0, nullptr, nullptr);
  }
  cl_int unmap(int* first) const { return clEnqueueSVMUnmap(queue, first, 0, nullptr, nullptr); }
  cl_int fill(int* first, std::size_t count) const {
    const int zero = 0;
    return clEnqueueSVMMemFill(queue, first, &zero, sizeof zero, count * sizeof(int), 0, nullptr,
                               nullptr);
  }

  static void declare(cl_kernel kernel, const std::vector<void*>& pointers) {
    REQUIRE(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                pointers.size() * sizeof(void*), pointers.data()) == CL_SUCCESS);
  }
  /// One work-group, with the arguments that the kernel has.
  cl_int launch(cl_kernel kernel, std::size_t items = 1) const {
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr);
  }
  cl_int launch(cl_kernel kernel, const int* in, int* out, cl_event* done = nullptr) const {
    const std::size_t one = 1;
    cl_int status = clSetKernelArgSVMPointer(kernel, 0, in);
    if (status == CL_SUCCESS) {
      status = clSetKernelArgSVMPointer(kernel, 1, out);
    }
    return status != CL_SUCCESS
               ? status
               : clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, done);
  }
  cl_int copy(const int* in, int* out) const { return launch(copy_kernel, in, out); }

  const copse::program program{test_device(),
                               R"(
    typedef struct link { global const struct link* next; } link;
    kernel void copy(global const int* in, global int* out) { *out = *in; }
    kernel void walk(global const link* head, global int* out) {
      for (*out = 0; head; head = head->next) ++*out;
    }
    kernel void scratch(local int* room) { room[0] = 1; }
  )",
                               {.disk_cache = false}};
  cl_context context = test_device().native();
  cl_command_queue queue = make_queue();
  cl_command_queue other_queue = make_queue();
  cl_kernel copy_kernel = clCreateKernel(program.native(), "copy", nullptr);
  cl_kernel walk_kernel = clCreateKernel(program.native(), "walk", nullptr);

 private:
  [[nodiscard]] cl_command_queue make_queue() const {
    return clCreateCommandQueueWithProperties(context, test_device().device().native, nullptr,
                                              nullptr);
  }

  static strict::pose allowing_inner_maps() {
    strict::pose posed = strict::current_pose();
    posed.amd = false;
    return posed;
  }

  std::vector<void*> allocations_;
  strict::scoped_pose posed_{allowing_inner_maps()};
};

}  // namespace copse::test

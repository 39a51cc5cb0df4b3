// The strict driver's poses and faults.

#include <string>

#include <copse/error.hpp>

#include "driver/raw_device.hpp"
#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"

using namespace copse::test;

TEST_CASE_METHOD(raw_device, "a discrete pose has coarse-grained SVM only", "[driver]") {
  const strict::scoped_pose posed(strict::pose_named("discrete"));
  const copse::device_info seen = copse::devices().at(test_device().device().number);
  CHECK(seen.kind == copse::device_kind::gpu);
  CHECK(seen.coarse_grained_svm);
  CHECK_FALSE(seen.fine_grained_svm);
  CHECK_FALSE(seen.svm_atomics);
  CHECK_FALSE(seen.shares_host_memory);
  CHECK(clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0) == nullptr);
}

TEST_CASE("a pose of little memory is reported and enforced", "[driver]") {
  const strict::scoped_pose posed({.memory = 3 << 20, .max_allocation = 2 << 20});
  const copse::context small(copse::devices().at(test_device().device().number));
  CHECK(small.device().memory == 3 << 20);
  CHECK(small.device().max_allocation == 2 << 20);

  const auto allocate = [&](std::size_t bytes) {
    return clSVMAlloc(small.native(), CL_MEM_READ_WRITE, bytes, 0);
  };
  CHECK(allocate((2 << 20) + 1) == nullptr);
  const std::uint64_t before = strict::held().bytes;
  void* first = allocate(2 << 20);
  CHECK(strict::held().bytes == before + (2 << 20));
  CHECK(allocate(2 << 20) == nullptr);
  cl_int status = CL_SUCCESS;
  CHECK(clCreateBuffer(small.native(), CL_MEM_READ_WRITE, 2 << 20, nullptr, &status) == nullptr);
  CHECK(status == CL_MEM_OBJECT_ALLOCATION_FAILURE);
  clSVMFree(small.native(), first);
  void* second = allocate(2 << 20);
  CHECK(second != nullptr);
  clSVMFree(small.native(), second);
}

TEST_CASE_METHOD(raw_device, "a pose of small work-groups is reported and enforced", "[driver]") {
  cl_kernel scratch = clCreateKernel(program.native(), "scratch", nullptr);
  const strict::scoped_pose posed({.work_group_size = 2, .local_memory = 1024});
  const copse::device_info seen = copse::devices().at(test_device().device().number);
  CHECK(seen.max_work_group_size == 2);
  CHECK(seen.max_work_item_sizes[0] == 2);
  CHECK(seen.local_memory == 1024);

  CHECK(clSetKernelArg(scratch, 0, 512, nullptr) == CL_SUCCESS);
  CHECK(launch(scratch, 2) == CL_SUCCESS);
  CHECK(launch(scratch, 4) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(clSetKernelArg(scratch, 0, 2048, nullptr) == CL_SUCCESS);
  CHECK(launch(scratch, 2) == CL_OUT_OF_RESOURCES);
  clReleaseKernel(scratch);
}

TEST_CASE_METHOD(raw_device, "AMD's pose refuses inner maps, long ranges and large work-groups",
                 "[driver]") {
  int* memory = allocate();
  cl_kernel scratch = clCreateKernel(program.native(), "scratch", nullptr);
  const strict::scoped_pose posed(strict::pose_named("amd"));
  CHECK(map(memory + 1, 1, CL_MAP_READ) == CL_OUT_OF_RESOURCES);
  CHECK(map(memory, 1, CL_MAP_READ) == CL_SUCCESS);
  CHECK(unmap(memory) == CL_SUCCESS);

  CHECK(copse::devices().at(test_device().device().number).max_work_group_size == 256);
  CHECK(clSetKernelArg(scratch, 0, 512, nullptr) == CL_SUCCESS);
  CHECK(launch(scratch, 512) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launch(scratch, strict::current_pose().global_size + 1) == CL_INVALID_GLOBAL_WORK_SIZE);
  clReleaseKernel(scratch);
}

TEST_CASE("under a pose of few features, no program with double or 64-bit atomics builds",
          "[driver]") {
  const copse::device_info& device = test_device().device();
  const strict::scoped_pose posed(strict::pose_named("few-features"));
  const auto build = [&](const std::string& body) {
    return copse::program(copse::context(device), "kernel void k(global ulong* p) {" + body + "}",
                          {.disk_cache = false});
  };
  CHECK_THAT(message_of<copse::build_error>([&] { return build("*p = (double)*p / 3;"); }),
             ContainsSubstring("has_no_double"));
  CHECK_THROWS_AS(build("atom_cmpxchg(p, 0UL, 1UL);"), copse::build_error);
  CHECK_NOTHROW(build(R"(
    #if defined(cl_khr_fp64) || defined(__opencl_c_fp64) || defined(cl_khr_int64_base_atomics)
    #error
    #endif
    atomic_cmpxchg((global uint*)p, 0U, 1U);
  )"));

  std::string extensions(1 << 14, '\0');
  REQUIRE(clGetDeviceInfo(device.native, CL_DEVICE_EXTENSIONS, extensions.size(), extensions.data(),
                          nullptr) == CL_SUCCESS);
  CHECK(extensions.find("cl_khr_int64_base_atomics") == std::string::npos);
  CHECK(extensions.find("cl_khr_fp64") == std::string::npos);
}

TEST_CASE("a pose with an unknown name is refused", "[driver]") {
  CHECK_THROWS_WITH(strict::pose_named("discrete,tiny"), ContainsSubstring("'tiny'"));
}

TEST_CASE_METHOD(raw_device, "a fault strikes the n-th call of its kind", "[driver]") {
  int* memory = allocate();
  const bool lasting = GENERATE(false, true);
  const strict::scoped_fault fault(strict::fault::enqueue, 2, lasting);
  CHECK(fill(memory, 1) == CL_SUCCESS);
  CHECK(allocate() != nullptr);
  CHECK_FALSE(fault.struck());
  CHECK(fill(memory, 1) == CL_OUT_OF_RESOURCES);
  CHECK(fault.struck());
  CHECK(fill(memory, 1) == (lasting ? CL_OUT_OF_RESOURCES : CL_SUCCESS));
}

TEST_CASE_METHOD(raw_device, "a flush can be made to fail", "[driver]") {
  const strict::scoped_fault fault(strict::fault::flush, 1);
  CHECK(clFlush(queue) == CL_OUT_OF_RESOURCES);
  CHECK(clFlush(queue) == CL_SUCCESS);
}

TEST_CASE_METHOD(raw_device, "a kernel made to fail is accepted and then reports it", "[driver]") {
  const strict::scoped_fault fault(strict::fault::kernel, 1);
  cl_event done = nullptr;
  REQUIRE(launch(copy_kernel, allocate(), allocate(), &done) == CL_SUCCESS);
  CHECK(clWaitForEvents(1, &done) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  cl_int progress = CL_COMPLETE;
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, nullptr);
  CHECK(progress < 0);
  clReleaseEvent(done);
}

// Each rule of the strict driver, breached with raw OpenCL calls and then kept.

#include <array>
#include <cstring>
#include <vector>

#include "driver/raw_device.hpp"
#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/child_test.hpp"

using namespace copse::test;

namespace {

void check_caught(const std::string& words) {
  const std::vector<std::string> found = strict::take_breaches();
  REQUIRE(found.size() == 1);
  CHECK_THAT(found[0], ContainsSubstring(words));
}

void check_refused(cl_int status, const std::string& words) {
  CHECK(status != CL_SUCCESS);
  check_caught(words);
}

}  // namespace

TEST_CASE_METHOD(raw_device, "a launch under a write map is caught", "[driver]") {
  int* in = allocate();
  int* out = allocate();
  REQUIRE(map(in + 8, 4, CL_MAP_WRITE) == CL_SUCCESS);
  check_refused(copy(in, out), "under a write map");
  REQUIRE(unmap(in + 8) == CL_SUCCESS);
  CHECK(copy(in, out) == CL_SUCCESS);
}

TEST_CASE_METHOD(raw_device, "a device write under a read map is caught", "[driver]") {
  int* mapped = allocate();
  int* other = allocate();
  REQUIRE(map(mapped, 4, CL_MAP_READ) == CL_SUCCESS);
  check_refused(copy(other, mapped + 8), "under a read map");
  check_refused(fill(mapped + 8, 4), "under a read map");
  check_refused(clEnqueueSVMMemcpy(queue, CL_TRUE, mapped + 8, other, 4, 0, nullptr, nullptr),
                "under a read map");
  CHECK(copy(mapped, other) == CL_SUCCESS);
  REQUIRE(unmap(mapped) == CL_SUCCESS);
}

TEST_CASE_METHOD(raw_device, "an empty, overlapping or stray map is caught", "[driver]") {
  int* memory = allocate();
  check_refused(map(memory, 0, CL_MAP_READ), "empty");
  check_refused(map(memory + 1, allocation_ints, CL_MAP_READ), "past the end");
  REQUIRE(map(memory, 4, CL_MAP_WRITE) == CL_SUCCESS);
  check_refused(map(memory + 3, 4, CL_MAP_READ), "overlaps");
  check_refused(unmap(memory + 1), "no map");
  CHECK(map(memory + 4, 4, CL_MAP_READ) == CL_SUCCESS);
  CHECK(unmap(memory) == CL_SUCCESS);
  CHECK(unmap(memory + 4) == CL_SUCCESS);
}

TEST_CASE_METHOD(raw_device, "a free that is mapped or has work in flight is caught", "[driver]") {
  int* memory = allocate();
  REQUIRE(map(memory, 4, CL_MAP_READ) == CL_SUCCESS);
  clSVMFree(context, memory);
  check_caught("still mapped");

  REQUIRE(unmap(memory) == CL_SUCCESS);
  clSVMFree(context, memory);
  check_caught("in flight");

  REQUIRE(clFinish(queue) == CL_SUCCESS);
  REQUIRE(copy(memory, allocate()) == CL_SUCCESS);
  clSVMFree(context, memory);
  check_caught("in flight");

  clSVMFree(context, memory + 1);
  check_caught("not the start");
}

TEST_CASE_METHOD(raw_device, "a pointer that is not SVM is caught", "[driver]") {
  std::vector<int> heap(allocation_ints);
  check_refused(copy(heap.data(), allocate()), "argument 0");
  check_refused(map(heap.data(), 4, CL_MAP_READ), "not SVM");
  check_refused(fill(heap.data(), 4), "not SVM");

  auto* freed = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(int), 0));
  REQUIRE(copy(freed, allocate()) == CL_SUCCESS);
  REQUIRE(clFinish(queue) == CL_SUCCESS);
  clSVMFree(context, freed);
  check_refused(launch(copy_kernel), "argument 0 is not SVM");
}

TEST_CASE_METHOD(raw_device, "work on two queues with no order is caught", "[driver]") {
  int* memory = allocate();
  int value = 0;
  const auto read_on_other_queue = [&](cl_uint count, const cl_event* waits) {
    return clEnqueueSVMMemcpy(other_queue, CL_TRUE, &value, memory, sizeof value, count, waits,
                              nullptr);
  };
  REQUIRE(map(memory, 1, CL_MAP_WRITE) == CL_SUCCESS);
  *memory = 7;
  REQUIRE(unmap(memory) == CL_SUCCESS);
  check_refused(read_on_other_queue(0, nullptr), "another queue");

  cl_event unmapped = nullptr;
  REQUIRE(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &unmapped) == CL_SUCCESS);
  REQUIRE(clFlush(queue) == CL_SUCCESS);
  CHECK(read_on_other_queue(1, &unmapped) == CL_SUCCESS);
  CHECK(value == 7);
  clReleaseEvent(unmapped);
}

TEST_CASE_METHOD(raw_device, "a host write outside a write map is caught", "[driver]") {
  if (!strict::sees_host_writes(context)) {
    SKIP("the host may not touch unmapped memory of this device");
  }
  int* memory = allocate();
  REQUIRE(fill(memory, allocation_ints) == CL_SUCCESS);
  REQUIRE(clFinish(queue) == CL_SUCCESS);

  memory[0] = 1;
  CHECK(copy(memory, allocate()) == CL_SUCCESS);
  check_caught("byte 0 of");

  REQUIRE(map(memory, 4, CL_MAP_READ) == CL_SUCCESS);
  memory[1] = 1;
  REQUIRE(unmap(memory) == CL_SUCCESS);
  check_caught("byte 4 of");

  REQUIRE(map(memory, 4, CL_MAP_WRITE) == CL_SUCCESS);
  memory[3] = 1;
  memory[4] = 1;
  REQUIRE(unmap(memory) == CL_SUCCESS);
  check_caught("byte 16 of");
}

TEST_CASE_METHOD(raw_device, "a map that discards does not show the old content", "[driver]") {
  const cl_bool blocking = GENERATE(as<cl_bool>{}, CL_TRUE, CL_FALSE);
  int* memory = allocate();
  REQUIRE(fill(memory, 4) == CL_SUCCESS);
  REQUIRE(clEnqueueSVMMap(queue, blocking, CL_MAP_WRITE_INVALIDATE_REGION, memory, sizeof(int), 0,
                          nullptr, nullptr) == CL_SUCCESS);
  REQUIRE(clFinish(queue) == CL_SUCCESS);
  CHECK(memory[0] != 0);
  REQUIRE(unmap(memory) == CL_SUCCESS);
}

TEST_CASE_METHOD(raw_device, "a reachable allocation that is not declared is caught", "[driver]") {
  int* head = allocate();
  int* middle = allocate();
  int* tail = allocate();
  int* out = allocate();
  REQUIRE(fill(tail, allocation_ints) == CL_SUCCESS);
  // One link is written through a map, the other by a copy.
  REQUIRE(map(head, 2, CL_MAP_WRITE) == CL_SUCCESS);
  std::memcpy(head, &middle, sizeof middle);
  REQUIRE(unmap(head) == CL_SUCCESS);
  const std::array<int*, 2> inside_tail{tail + 2, tail + 4};
  REQUIRE(clEnqueueSVMMemcpy(queue, CL_TRUE, middle, inside_tail.data(), sizeof inside_tail, 0,
                             nullptr, nullptr) == CL_SUCCESS);

  check_refused(launch(walk_kernel, head, out), "not declared");
  declare(walk_kernel, {middle});
  check_refused(launch(walk_kernel), "not declared");
  declare(walk_kernel, {middle, tail});
  CHECK(launch(walk_kernel) == CL_SUCCESS);

  SECTION("and so is a write map of a declared one") {
    REQUIRE(map(tail, 1, CL_MAP_WRITE) == CL_SUCCESS);
    check_refused(launch(walk_kernel), "under a write map");
    REQUIRE(unmap(tail) == CL_SUCCESS);
  }
  SECTION("but not stale pointers in memory that is used again for numbers") {
    declare(copy_kernel, {head, middle});
    CHECK(copy(head, middle) == CL_SUCCESS);
  }
}

TEST_CASE_METHOD(raw_device, "a release too many is caught", "[driver]") {
  cl_event event = clCreateUserEvent(context, nullptr);
  REQUIRE(clSetUserEventStatus(event, CL_COMPLETE) == CL_SUCCESS);
  REQUIRE(clReleaseEvent(event) == CL_SUCCESS);
  check_refused(clReleaseEvent(event), "released more often");
}

TEST_CASE_METHOD(raw_device, "child that leaks", "[.child]") {
  CHECK(clSVMAlloc(context, CL_MEM_READ_WRITE, 123, 0) != nullptr);
  CHECK(clRetainKernel(copy_kernel) == CL_SUCCESS);
}

TEST_CASE("an allocation or object left at exit fails the process", "[driver]") {
  const auto [status, output] = child_test("child that leaks").wait();
  CHECK(status == strict::breach_exit_status);
  CHECK_THAT(output, ContainsSubstring("leaked an allocation of 123 bytes"));
  CHECK_THAT(output, ContainsSubstring("leaked a kernel"));
}

TEST_CASE_METHOD(raw_device, "child that ignores a breach", "[.child]") {
  CHECK(unmap(allocate()) != CL_SUCCESS);
}

TEST_CASE("a breach fails the test that made it", "[driver]") {
  const auto [status, output] = child_test("child that ignores a breach").wait();
  CHECK(status != 0);
  CHECK_THAT(output, ContainsSubstring("strict driver: clEnqueueSVMUnmap"));
  CHECK_THAT(output, ContainsSubstring("1 failed"));
}

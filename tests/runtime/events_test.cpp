#include <chrono>
#include <thread>

#include <copse/event.hpp>

#include "harness/test_device.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

TEST_CASE("an event of no work is done, and took no time") {
  number_array none(test_device());
  for (const event& nothing :
       {event(), event(nullptr), number_kernels(test_device()).add(none, 1)}) {
    nothing.wait();
    CHECK(nothing.done());
    CHECK(nothing.duration().count() == 0);
    CHECK(nothing.work_group_size() == 0);
    CHECK(nothing.native() == nullptr);
  }
}

TEST_CASE("a launch returns before its work is done, and starts after the event it depends on") {
  const number_kernels kernels(test_device());
  number_array values(test_device(), counting(300));
  gate held(test_device());
  const event added = kernels.add(values, 1, held.opened());
  const event later = kernels.add(values, 1);
  std::this_thread::sleep_for(gate::briefly);
  CHECK_FALSE(held.opened().done());
  CHECK_FALSE(added.done());
  CHECK_FALSE(later.done());

  held.open();
  later.wait();
  CHECK(added.done());
  CHECK(later.done());
  CHECK(values.to_vector() == counting(300, 2));
}

TEST_CASE("a launch ends even if nobody waits for it") {
  number_array values(test_device(), 10);
  const event added = number_kernels(test_device()).add(values, 1);
  for (int polls = 0; polls < 60'000 && !added.done(); ++polls) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  CHECK(added.done());
}

TEST_CASE("a launch can depend on an event of another context") {
  const number_kernels kernels(test_device());
  number_array values(test_device(), counting(10));
  const gate foreign(context(test_device().device()), gate::briefly);
  kernels.add(values, 4, foreign.opened()).wait();
  CHECK(foreign.opened().done());
  CHECK(values.to_vector() == counting(10, 4));
}

TEST_CASE("an event's duration waits, and is the time between the driver's own stamps") {
  const number_kernels kernels(test_device());
  number_array values(test_device(), 100'000);
  const gate slow(test_device(), gate::briefly);
  const event added = kernels.add(values, 1, slow.opened());
  const auto time = static_cast<cl_ulong>(added.duration().count());
  CHECK(added.done());

  const auto stamp = [&](cl_profiling_info moment) {
    cl_ulong value = 0;
    REQUIRE(clGetEventProfilingInfo(added.native(), moment, sizeof value, &value, nullptr) ==
            CL_SUCCESS);
    return value;
  };
  CHECK(time == stamp(CL_PROFILING_COMMAND_END) - stamp(CL_PROFILING_COMMAND_START));
  CHECK(event(added.native()).duration() == added.duration());
}

TEST_CASE("waiting for the user's failed event is a device error that names the call") {
  const context device(test_device().device());
  cl_event native = clCreateUserEvent(device.native(), nullptr);
  const event failed(native);
  clSetUserEventStatus(native, CL_OUT_OF_RESOURCES);
  clReleaseEvent(native);
  CHECK(failed.done());
  CHECK_REFUSED(device_error, failed.wait(), "clWaitForEvents", "CL_");
  CHECK_NOTHROW(device.wait());
}

}  // namespace
}  // namespace copse::test

#include <unistd.h>

#include <cstdint>
#include <future>
#include <string>

#include <copse/bst.hpp>

#include "harness/catch.hpp"
#include "harness/child_test.hpp"
#include "harness/scoped_variable.hpp"
#include "harness/scratch_folder.hpp"
#include "runtime/number_kernels.hpp"

namespace copse::test {
namespace {

void check_clean_exit(const std::string& child) {
  const child_test::outcome ended = child_test(child).wait();
  INFO(ended.output);
  CHECK(ended.status == 0);
  CHECK_THAT(ended.output, ContainsSubstring("All tests passed"));
}

TEST_CASE("child that leaves a query on a static index", "[.child]") {
  // The main thread never calls Copse.
  const auto enqueue = [] {
    static const context device;
    static bst<std::uint32_t> index(device);
    index.insert(1, 0);
    static const number_array queries(device, counting(3));
    static array<row> rows(device, 3);
    return index.find(queries, rows).native() != nullptr;
  };
  CHECK(std::async(std::launch::async, enqueue).get());
}

TEST_CASE("a program may end while the driver still compiles a query on a static index") {
  const scratch_folder empty;
  const scoped_variable cold_cache("POCL_CACHE_DIR", empty.path().string());
  check_clean_exit("child that leaves a query on a static index");
}

TEST_CASE("child that leaves work that a static destructor lets go", "[.child]") {
  struct held_fill {
    held_fill() {
      clEnqueueBarrierWithWaitList(device.native_queue(), 1, &signal, nullptr);
      values.resize(1);
    }
    ~held_fill() {
      clSetUserEventStatus(signal, CL_COMPLETE);
      clReleaseEvent(signal);
    }

    context device;
    number_array values{device};
    cl_event signal = clCreateUserEvent(device.native(), nullptr);
  };
  constexpr unsigned seconds_until_hung = 120;
  alarm(seconds_until_hung);
  static const held_fill held;
  CHECK_FALSE(event(held.signal).done());
}

TEST_CASE("work that waits for the user's event does not keep a program from ending") {
  check_clean_exit("child that leaves work that a static destructor lets go");
}

}  // namespace
}  // namespace copse::test

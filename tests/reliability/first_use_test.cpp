// A driver starts up once in a process, so each of these tests needs a new one.

#include <cstddef>
#include <future>
#include <latch>
#include <set>
#include <vector>

#include <copse/array.hpp>
#include <copse/context.hpp>
#include <copse/device.hpp>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/child_test.hpp"

namespace copse::test {
namespace {

context opened_in_way(std::size_t way) {
  switch (way % 4) {
    case 0:
      return {};
    case 1:
      return context(select_device());
    case 2: {
      const std::vector<device_info> all = devices();
      return context(all.at(select_device().number));
    }
    default: {
      const context inner;
      return {inner.native(), inner.native_queue()};
    }
  }
}

TEST_CASE("child whose eight threads open a context each", "[.child]") {
  // ThreadSanitizer cannot see that the strict driver makes its own state safely, so that is done
  // here. The real driver is not called.
  REQUIRE(strict::held().objects == 0);
  static_cast<void>(strict::current_pose());
  strict::scoped_fault(strict::fault::build, 1).disarm();

  constexpr std::size_t threads = 8;
  std::latch start(threads);
  std::vector<std::future<array<std::size_t>>> made(threads);
  for (std::size_t way = 0; way < threads; ++way) {
    made[way] = std::async(std::launch::async, [&start, way] {
      start.arrive_and_wait();
      return array(opened_in_way(way), std::vector{way});
    });
  }
  std::vector<array<std::size_t>> arrays;
  std::set<cl_context> distinct;
  for (std::size_t way = 0; way < threads; ++way) {
    arrays.push_back(made[way].get());
    CHECK(arrays.back().to_vector() == std::vector{way});
    distinct.insert(arrays.back().context().native());
  }
  CHECK(distinct.size() == threads);
}

TEST_CASE("threads that each open the process's first context all get one", "[threads]") {
  for (int run = 0; run < 3; ++run) {
    const child_test::outcome ended =
        child_test("child whose eight threads open a context each").wait();
    INFO(ended.output);
    CHECK(ended.status == 0);
    CHECK_THAT(ended.output, ContainsSubstring("All tests passed"));
  }
}

}  // namespace
}  // namespace copse::test

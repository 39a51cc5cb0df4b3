#include <cstddef>
#include <vector>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "reliability/workload.hpp"

using namespace copse::test;
using namespace copse::test::workload;

TEST_CASE("with no SVM at all the error says so", "[reliability]") {
  const std::size_t number = test_device().device().number;
  const strict::scoped_pose posed(strict::pose_named("no-svm"));
  const copse::device_info device = copse::devices().at(number);
  CHECK_THAT(device.why_unusable, ContainsSubstring("SVM"));
  CHECK_THAT(message_of<copse::no_device>([] { return copse::context(); }),
             ContainsSubstring(device.name) && ContainsSubstring(device.why_unusable));
  CHECK_THAT(message_of<copse::no_device>([&] { return copse::context(device); }),
             ContainsSubstring(device.why_unusable));
}

TEMPLATE_TEST_CASE("an index that fills the device keeps its content", "[reliability]",
                   copse::bst<key>, copse::btree<key>, copse::hash_table<key>) {
  const std::size_t number = test_device().device().number;
  strict::pose tiny = strict::current_pose();
  tiny.memory = std::size_t{4} << 20;
  tiny.max_allocation = tiny.memory / 4;
  const strict::scoped_pose posed(tiny);
  const copse::context device(copse::devices().at(number));

  constexpr std::size_t step = 10'000;
  std::size_t count = 0;
  TestType index(device);
  const auto fill = [&] {
    for (; count < tiny.memory; count += step) {
      index.insert(scattered(count, step), rows_from(count, step));
    }
  };
  CHECK_THROWS_AS(fill(), copse::out_of_memory);
  CHECK(count >= step);
  index.verify();
  CHECK(index.size() == count);
  CHECK(index.find(scattered(count - 1, 1)[0]) == count - 1);
  CHECK(index.find(scattered(count, 1)[0]) == copse::npos);

  index = TestType(device);
  CHECK(index.insert(scattered(0, step), rows_from(0, step)) == step);
}

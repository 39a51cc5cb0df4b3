#include "mpi/placement.hpp"

#include <cstddef>
#include <string>
#include <vector>

#include "harness/catch.hpp"
#include "mpi/world.hpp"

namespace copse::test {
namespace {

TEST_CASE("the ranks of a node take turns over its usable devices of one model", "[mpi]") {
  std::vector<device_info> all;
  const auto add = [&](const char* platform, const char* name, const char* why_unusable = "") {
    device_info& device = all.emplace_back();
    device.number = all.size() - 1;
    device.platform = platform;
    device.name = name;
    device.why_unusable = why_unusable;
  };
  add("PoCL", "CPU");
  add("Vendor", "Large GPU");
  add("Vendor", "Small GPU");
  add("Vendor", "Large GPU", "it is not available");
  add("Vendor", "Large GPU");
  add("PoCL", "Large GPU");

  std::vector<std::size_t> numbers(5);
  for (std::size_t place = 0; place < numbers.size(); ++place) {
    numbers[place] = detail::device_in_turn(all, all[1], place).number;
  }
  CHECK(numbers == std::vector<std::size_t>{1, 4, 1, 4, 1});
  CHECK(detail::device_in_turn(all, all[0], 3).number == 0);
}

TEST_CASE("every rank opens a device that the selector allows", "[mpi]") {
  const device_info best = select_device();
  CHECK(mpi::open_device(world().all).device().name == best.name);
  CHECK(mpi::open_device(world().all, std::to_string(best.number)).device().number == best.number);
}

TEST_CASE("a rank without a device makes all throw", "[mpi]") {
  CHECK_THAT(message_of<no_device>([] {
               return mpi::open_device(world().all, world().is_last() ? "no such device" : "");
             }),
             ContainsSubstring("no such device"));
}

}  // namespace
}  // namespace copse::test

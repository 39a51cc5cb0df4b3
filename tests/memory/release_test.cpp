#include <chrono>
#include <cstddef>
#include <thread>
#include <vector>

#include <copse/array.hpp>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "runtime/context_state.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"

namespace copse::test {
namespace {

template <class Condition>
bool comes_true(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(25);
  while (!condition() && std::chrono::steady_clock::now() < limit) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return condition();
}

bool is_shut(const gate& held) {
  return detail::status_of(detail::cl::Event(held.opened().native(), true)) > CL_COMPLETE;
}

TEST_CASE("no array waits for the queue when it goes, and its memory is freed afterwards") {
  const context device(test_device().device());
  const std::size_t before = strict::held().allocations;
  std::vector<number_array> arrays;
  while (arrays.size() < 200) {
    static_cast<void>(arrays.emplace_back(device, 1).read());  // This makes it SVM.
  }
  if (device.device().svm_atomics) {
    arrays.emplace_back(device, 1, sharing::atomic);
  }
  gate held(device);
  held.hold_queue();
  arrays.clear();
  CHECK(is_shut(held));
  CHECK(strict::held().allocations >= before + 200);

  held.open();
  CHECK(comes_true([&] { return strict::held().allocations <= before + 128; }));
}

TEST_CASE("a context at rest gives the host its memory back") {
  constexpr std::size_t mebibyte = std::size_t{1} << 20;
  const context device(test_device().device());
  if (!device.device().shares_host_memory) {
    SKIP("the device has memory of its own");
  }
  const std::size_t before = strict::held().bytes;
  const array<char> live(device, {'a'});
  for (int round = 0; round < 2; ++round) {
    static_cast<void>(array<char>(device, 20 * mebibyte));
    CHECK(comes_true([&] { return strict::held().bytes < before + mebibyte; }));
  }
  CHECK(live.to_vector() == std::vector{'a'});
}

}  // namespace
}  // namespace copse::test

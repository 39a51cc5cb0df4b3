#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include <copse/copse.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "runtime/gate.hpp"
#include "runtime/interruption.hpp"
#include "runtime/number_kernels.hpp"

namespace copse::test {
namespace {

/// As Python's face does on Ctrl-C: from the `nth` check on, the call is to stop.
class stop_request {
 public:
  explicit stop_request(std::size_t nth = 1) {
    checks_left_ = nth;
    detail::interruption_check = [] { return checks_left_ == 0 || --checks_left_ == 0; };
  }
  stop_request(const stop_request&) = delete;
  stop_request& operator=(const stop_request&) = delete;
  ~stop_request() { detail::interruption_check = nullptr; }

  [[nodiscard]] static bool seen() { return checks_left_ == 0; }

 private:
  static inline std::size_t checks_left_ = 0;
};

TEST_CASE("every kind of wait behind a long kernel can be interrupted, and harms nothing") {
  const context& device = test_device();
  const number_kernels kernels(device);
  const numbers keys = counting(1000);
  number_array values(device, keys);
  const sorted_index<std::uint32_t> index(device, keys);
  hash_table<std::uint32_t> table(device, keys);
  dictionary<std::uint32_t> codes(device);
  const std::vector<std::pair<std::string, std::function<void()>>> calls{
      {"wait", [&] { device.wait(); }},
      {"download", [&] { static_cast<void>(values.to_vector()); }},
      {"upload", [&] { static_cast<void>(number_array(device, keys)); }},
      {"guard", [&] { static_cast<void>(values.read()); }},
      {"host batch", [&] { static_cast<void>(index.find(keys)); }},
      {"build", [&] { static_cast<void>(sorted_index<std::uint32_t>(device, keys)); }},
      {"join", [&] { static_cast<void>(join(device, values, values)); }},
      {"edit", [&] { table.insert(keys, keys); }},
      {"numbering", [&] { static_cast<void>(codes.insert(keys)); }}};
  for (const auto& [name, call] : calls) {
    CAPTURE(name);
    call();
    gate held(device);
    kernels.add(values, 0, held.opened());
    {
      // Late, so that it comes during the wait.
      const stop_request request(20);
      CHECK_THROWS_AS(call(), detail::interrupted);
    }
    CHECK_FALSE(held.opened().done());
    held.open();
    call();
  }
  table.verify();
  codes.verify();
  CHECK((values.to_vector() == keys && table.find(keys) == keys && codes.find(keys) == keys));
}

TEST_CASE("calls that can be interrupted keep little work in flight") {
  const context& device = test_device();
  const number_kernels kernels(device);
  number_array values(device, counting(10));
  number_array rows(device, 10);
  const sorted_index<std::uint32_t> index(device, values);
  index.find(values, rows).wait();
  const auto enqueued = [&](const std::function<void()>& call) {
    device.wait();
    const gate held(device);
    held.hold_queue();
    const stop_request request;
    std::size_t count = 0;
    try {
      for (; count < 1000; ++count) {
        call();
      }
    } catch (const detail::interrupted&) {
      return count;
    }
    return count;
  };
  // Nothing tells how long a user's kernel takes.
  CHECK(enqueued([&] { kernels.add(values, 0); }) <= 2);
  const std::size_t short_searches = enqueued([&] { index.find(values, rows); });
  CHECK((short_searches > 100 && short_searches < 300));
}

TEMPLATE_TEST_CASE("an interrupted edit leaves a whole container with a first part of the batch",
                   "", hash_table<std::uint32_t>, btree<std::uint32_t>, bst<std::uint32_t>) {
  const scoped_tuning tuned;
  tuned.hash_table().edit_max_keys = 15'000;
  const numbers keys = counting(GENERATE(100U, 40'000U), 5000);
  const TestType original(test_device(), counting(5000));
  original.clone().insert(keys, keys);
  for (std::size_t nth = 1;; nth += nth / 4 + 1) {
    CAPTURE(keys.size(), nth);
    TestType index = original.clone();
    try {
      const stop_request request(nth);
      index.insert(keys, keys);
    } catch (const detail::interrupted&) {
      CHECK(index.size() == original.size());
    }
    index.verify();
    numbers expected = counting(5000 + keys.size());
    std::fill(expected.begin() + static_cast<std::ptrdiff_t>(index.size()), expected.end(), npos);
    REQUIRE((index.find(counting(expected.size())) == expected));
    if (!stop_request::seen()) {
      CHECK((nth > 1 && index.size() == expected.size()));
      break;
    }
  }
}

}  // namespace
}  // namespace copse::test

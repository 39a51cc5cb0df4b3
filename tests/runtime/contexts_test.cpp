#include <future>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <copse/context.hpp>

#include "harness/test_device.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

std::shared_ptr<_cl_context> own_context() {
  cl_context made =
      clCreateContext(nullptr, 1, &test_device().device().native, nullptr, nullptr, nullptr);
  REQUIRE(made != nullptr);
  return {made, clReleaseContext};
}

/// Null if the device lacks the properties.
std::shared_ptr<_cl_command_queue> own_queue(cl_context owner, cl_bitfield properties = 0) {
  const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, properties, 0};
  cl_command_queue made = clCreateCommandQueueWithProperties(owner, test_device().device().native,
                                                             list.data(), nullptr);
  return made == nullptr ? nullptr
                         : std::shared_ptr<_cl_command_queue>(made, clReleaseCommandQueue);
}

TEST_CASE("copies of a context are the same context, also after a move") {
  context first = test_device();
  const context second = std::move(first);  // NOLINT(performance-move-const-arg)
  CHECK(second == test_device());
  CHECK(first == second);  // NOLINT(bugprone-use-after-move)
  CHECK(first.native_queue() == second.native_queue());
  CHECK(context(test_device().device()) != test_device());
}

TEST_CASE("a context wraps the user's context and queue, and keeps them alive") {
  auto native = own_context();
  auto queue = own_queue(native.get());
  const context wrapped(native.get(), queue.get());
  CHECK(wrapped.native() == native.get());
  CHECK(wrapped.native_queue() == queue.get());
  CHECK(wrapped.device().name == test_device().device().name);
  CHECK(wrapped.device().number == test_device().device().number);
  queue.reset();
  native.reset();

  number_array values(wrapped, counting(100));
  const event added = number_kernels(wrapped).add(values, 5);
  CHECK(values.to_vector() == counting(100, 5));
  CHECK_REFUSED(usage_error, added.duration(), "CL_QUEUE_PROFILING_ENABLE");
}

TEST_CASE("the user's queue outlives the context that wrapped it") {
  const auto native = own_context();
  const auto queue = own_queue(native.get());
  CHECK(number_array(context(native.get(), queue.get()), {1, 2}).to_vector() == numbers{1, 2});
  CHECK(number_array(context(native.get(), queue.get()), {3}).to_vector() == numbers{3});
  CHECK(clFinish(queue.get()) == CL_SUCCESS);
}

TEST_CASE("a context refuses to wrap a null, foreign or out-of-order queue") {
  const auto native = own_context();
  const auto queue = own_queue(native.get());
  CHECK_REFUSED(usage_error, context(nullptr, queue.get()), "null");
  CHECK_REFUSED(usage_error, context(native.get(), nullptr), "null");
  CHECK_REFUSED(usage_error, context(test_device().native(), queue.get()), "another cl_context");
  if (const auto unordered = own_queue(native.get(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    CHECK_REFUSED(usage_error, context(native.get(), unordered.get()), "in-order");
  }
}

TEST_CASE("contexts on every usable device work side by side") {
  std::vector<context> contexts{test_device()};
  for (const device_info& device : devices()) {
    if (device.why_unusable.empty()) {
      contexts.emplace_back(device);
    }
  }
  std::vector<std::future<numbers>> results;
  results.reserve(contexts.size());
  for (std::uint32_t i = 0; i < contexts.size(); ++i) {
    results.push_back(std::async(std::launch::async, [i, device = contexts[i]] {
      const number_kernels kernels(device);
      number_array values(device, counting(1000));
      for (int round = 0; round < 10; ++round) {
        kernels.add(values, i + 1);
      }
      return values.to_vector();
    }));
  }
  for (std::uint32_t i = 0; i < results.size(); ++i) {
    CHECK(results[i].get() == counting(1000, 10 * (i + 1)));
  }
}

TEST_CASE("memory of one context is refused by another, and each works on by itself") {
  const context other(test_device().device());
  const number_kernels kernels(test_device());
  number_array ours(test_device(), counting(3));
  number_array theirs(other, counting(3, 7));

  CHECK_REFUSED(usage_error, kernels.add(theirs, 1), "'add'", "'values'", "context");
  CHECK_REFUSED(usage_error, kernels.copy(theirs.slice(0, 1), ours), "'from'", "context");
  CHECK_REFUSED(usage_error, ours.append(theirs), "context");

  kernels.add(ours, 1);
  CHECK(ours.to_vector() == counting(3, 1));
  CHECK(theirs.to_vector() == counting(3, 7));
}

TEST_CASE("arrays, kernels, events and guards outlive the context object") {
  std::optional<context> device(std::in_place, test_device().device());
  std::optional<number_kernels> kernels(*device);
  std::optional<number_array> values(std::in_place, *device, counting(500));
  device.reset();

  const event added = kernels->add(*values, 2);
  kernels.reset();
  const auto seen = values->read();
  values.reset();
  added.wait();
  CHECK(added.done());
  CHECK(numbers(seen.begin(), seen.end()) == counting(500, 2));
}

TEST_CASE("waiting on a context waits for all of its work") {
  const number_kernels kernels(test_device());
  number_array values(test_device(), 10);
  const gate slow(test_device(), gate::briefly);
  const event first = kernels.add(values, 1, slow.opened());
  const event second = kernels.add(values, 1);
  test_device().wait();
  CHECK(first.done());
  CHECK(second.done());
}

TEST_CASE("the user's own commands on the context's queue are ordered with its work") {
  const number_kernels kernels(test_device());
  number_array values(test_device(), counting(64));
  const std::uint32_t* address = nullptr;
  {
    const auto elements = values.read();
    address = elements.data();
  }
  const gate slow(test_device(), gate::briefly);
  kernels.add(values, 3, slow.opened());
  numbers copied(64);
  REQUIRE(clEnqueueSVMMemcpy(test_device().native_queue(), CL_TRUE, copied.data(), address,
                             copied.size() * sizeof(copied[0]), 0, nullptr, nullptr) == CL_SUCCESS);
  CHECK(copied == counting(64, 3));
}

}  // namespace
}  // namespace copse::test

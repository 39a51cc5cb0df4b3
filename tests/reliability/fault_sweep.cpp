#include "reliability/fault_sweep.hpp"

#include <array>
#include <memory>
#include <type_traits>

#include <copse/array.hpp>
#include <copse/error.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"

namespace copse::test {
namespace {

using strict::fault;

// An allocation that fails just once may be tried again, so both cases matter.
constexpr std::array<trial::plan, 6> fault_plans{{{fault::allocation, "allocation"},
                                                  {fault::allocation, "allocation on", true},
                                                  {fault::map, "map"},
                                                  {fault::build, "build"},
                                                  {fault::enqueue, "enqueue"},
                                                  {fault::kernel, "kernel"}}};

/// Makes the context free its pooled blocks, so that every allocation reaches the driver.
void empty_pool(const context& device) {
  const strict::scoped_fault full(fault::allocation, 1, true);
  REQUIRE_THROWS_AS(array<char>(device, 7'777'777), out_of_memory);
}

}  // namespace

context new_context_on_test_device() {
  const context& shared = test_device();
  const std::unique_ptr<std::remove_pointer_t<cl_command_queue>, decltype(&clReleaseCommandQueue)>
      queue(clCreateCommandQueueWithProperties(shared.native(), shared.device().native, nullptr,
                                               nullptr),
            clReleaseCommandQueue);
  return {shared.native(), queue.get()};
}

trial::trial(const plan& planned, std::size_t nth)
    : plan_(planned), nth_(nth), device_(new_context_on_test_device()) {}

bool trial::attempt(const std::function<void()>& operation) {
  empty_pool(device_);
  fault_.emplace(plan_.kind, nth_, plan_.lasting);
  bool completed = false;
  try {
    operation();
    completed = true;
  } catch (const out_of_memory& thrown) {
    INFO(thrown.what());
    CHECK(plan_.kind == fault::allocation);
  } catch (const device_error& thrown) {
    CHECK(plan_.kind != fault::allocation);
    CHECK_THAT(thrown.what(), ContainsSubstring("CL_OUT_OF_RESOURCES"));
    met_device_error_ = true;
  }
  fault_->disarm();
  CHECK((completed || struck()));

  if (plan_.kind == fault::kernel && struck()) {
    CHECK_THROWS_AS(device_.wait(), device_error);
    may_refuse_ = true;
  } else {
    CHECK_NOTHROW(device_.wait());
  }
  return completed;
}

bool trial::attempt_edit(const std::function<void()>& operation) {
  const bool completed = attempt(operation);
  may_refuse_ = may_refuse_ || met_device_error_;
  return completed;
}

void trial::inspect(const char* what, const std::function<bool()>& is_right) const {
  INFO("afterwards: " << what);
  bool right = may_refuse_;
  try {
    right = is_right();
  } catch (const device_error& thrown) {
    UNSCOPED_INFO(thrown.what());
  }
  CHECK(right);
}

void for_every_fault(const std::string& name, const std::function<void(trial&)>& scenario) {
  static_cast<void>(test_device());
  std::size_t faults = 0;
  for (const trial::plan& plan : fault_plans) {
    for (std::size_t nth = 1;; ++nth, ++faults) {
      INFO(name << ", failing " << plan.name << " " << nth);
      const strict::holdings before = strict::held();
      bool struck = false;
      {
        trial one(plan, nth);
        scenario(one);
        struck = one.struck();
      }
      const bool leaked = strict::held() != before;
      CHECK_FALSE(leaked);
      // Taken here, so that the failure names the fault.
      for (const std::string& breach : strict::take_breaches()) {
        FAIL_CHECK(breach);
      }
      if (!struck) {
        break;
      }
    }
  }
  INFO(name);
  CHECK(faults > 0);
}

}  // namespace copse::test

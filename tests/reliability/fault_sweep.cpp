#include "reliability/fault_sweep.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

#include <copse/array.hpp>
#include <copse/error.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "reliability/host_fault.hpp"

namespace copse::test {
namespace {

using strict::fault;

// An allocation that fails just once may be tried again, so both cases matter.
constexpr std::array<trial::plan, 7> fault_plans{{{fault::allocation, "allocation"},
                                                  {fault::allocation, "allocation on", true},
                                                  {fault::map, "map"},
                                                  {fault::build, "build"},
                                                  {fault::enqueue, "enqueue"},
                                                  {fault::flush, "flush"},
                                                  {fault::kernel, "kernel"}}};
constexpr trial::plan host_plan{std::nullopt, "operator new"};

/// The slow repeats of the suite fail only one in so many calls.
std::size_t fault_step() {
  const char* step = std::getenv("COPSE_TEST_FAULT_STEP");
  return step != nullptr ? std::max<std::size_t>(std::stoul(step), 1) : 1;
}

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

trial::trial(const plan& planned, std::size_t nth, const context& device)
    : plan_(planned), nth_(nth), device_(device) {}

bool trial::attempt(const std::function<void()>& operation) {
  empty_pool(device_);
  bool completed = false;
  try {
    if (plan_.kind) {
      fault_.emplace(*plan_.kind, nth_, plan_.lasting);
      operation();
    } else {
      const scoped_new_fault failing(nth_, host_struck_);
      operation();
    }
    completed = true;
  } catch (const std::bad_alloc&) {
    CHECK(host_struck_);
  } catch (const out_of_memory& thrown) {
    INFO(thrown.what());
    CHECK((plan_.kind == fault::allocation));
  } catch (const device_error& thrown) {
    CHECK((plan_.kind && plan_.kind != fault::allocation));
    CHECK_THAT(thrown.what(), ContainsSubstring("CL_OUT_OF_RESOURCES"));
  }
  if (fault_) {
    fault_->disarm();
  }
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
  const bool before_writing = nth_ == 1 || plan_.kind == fault::allocation ||
                              plan_.kind == fault::build || plan_.kind == fault::map;
  may_refuse_ = may_refuse_ || (!completed && !before_writing);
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
  const auto strikes = [&](const trial::plan& plan, std::size_t nth, const context& device) {
    INFO(name << ", failing " << plan.name << " " << nth);
    bool struck = false;
    {
      trial one(plan, nth, device);
      scenario(one);
      struck = one.struck();
    }
    // Taken here, so that the failure names the fault.
    for (const std::string& breach : strict::take_breaches()) {
      FAIL_CHECK(breach);
    }
    return struck;
  };
  const strict::holdings before = strict::held();
  const auto check_for_leaks = [&](const trial::plan& plan, std::size_t nth) {
    INFO(name << ", after failing " << plan.name << " " << nth);
    const bool leaked = strict::held() != before;
    CHECK_FALSE(leaked);
  };

  std::size_t faults = 0;
  for (const trial::plan& plan : fault_plans) {
    bool struck = true;
    for (std::size_t nth = 1; struck; nth += fault_step()) {
      struck = strikes(plan, nth, new_context_on_test_device());
      faults += struck ? 1 : 0;
      check_for_leaks(plan, nth);
    }
  }

  // These leave a context usable, and one that has its programs allocates far less often.
  std::size_t nth = 1;
  {
    const context device = new_context_on_test_device();
    strikes(host_plan, 0, device);
    while (strikes(host_plan, nth, device)) {
      nth += fault_step();
    }
  }
  check_for_leaks(host_plan, nth);
  INFO(name);
  CHECK(faults > 0);
  CHECK(nth > 1);
}

}  // namespace copse::test

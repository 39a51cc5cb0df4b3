#include "faults.hpp"

#include <mutex>
#include <optional>

#include "breaches.hpp"
#include "real_driver.hpp"

namespace copse::test::strict {
namespace {

struct fault_plan {
  fault kind;
  std::size_t nth;
  bool lasting;
  bool armed = true;
  std::size_t calls = 0;
  cl_context failed_context = nullptr;

  bool count(fault made) {
    return armed && made == kind && (++calls == nth || (lasting && calls > nth));
  }
};

struct fault_state {
  std::mutex mutex;
  std::optional<fault_plan> plan;
};

template <class Action>
auto with_plan(Action action) {
  auto& state = the<fault_state>();
  const std::lock_guard lock(state.mutex);
  return action(state.plan);
}

}  // namespace

scoped_fault::scoped_fault(fault kind, std::size_t nth, bool lasting) {
  with_plan([&](auto& plan) { plan = fault_plan{kind, nth, lasting}; });
}

scoped_fault::~scoped_fault() {
  with_plan([](auto& plan) { plan.reset(); });
}

bool scoped_fault::struck() const {
  return with_plan([](auto& plan) { return plan->calls >= plan->nth; });
}

void scoped_fault::disarm() {
  with_plan([](auto& plan) { plan->armed = false; });
}

bool strikes(fault kind) {
  return with_plan([&](auto& plan) { return plan && plan->count(kind); });
}

kernel_fate fate_of_kernel_on(cl_command_queue queue) {
  return with_plan([&](auto& plan) {
    if (!plan) {
      return kernel_fate::runs;
    }
    cl_context context = nullptr;
    REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
    if (plan->count(fault::kernel)) {
      plan->failed_context = context;
      return kernel_fate::fails;
    }
    return context == plan->failed_context ? kernel_fate::is_dropped : kernel_fate::runs;
  });
}

}  // namespace copse::test::strict

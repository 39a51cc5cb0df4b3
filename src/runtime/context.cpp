#include <copse/context.hpp>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "runtime/context_state.hpp"
#include "runtime/discovery.hpp"
#include "runtime/exit_wait.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/signal_shelter.hpp"

namespace copse {
namespace detail {
namespace {

/// A forked child leaks the state, with its memory, programs and threads.
void destroy_state(const context_state* state) {
  if (!forked()) {
    delete state;
  }
}

std::shared_ptr<context_state> make_state(const device_info& device, const cl::Context& native,
                                          const cl::CommandQueue& queue) {
  std::shared_ptr<context_state> state(new context_state(device, native, queue), destroy_state);
  await_at_exit(state);
  return state;
}

void require_usable(const device_info& device) {
  if (device.native == nullptr) {
    throw usage_error("this device_info names no device; take one from copse::devices()");
  }
  if (!device.why_unusable.empty()) {
    throw no_device(fmt::format("{} is unusable: {}", device.name, device.why_unusable));
  }
}

}  // namespace

}  // namespace detail

context::context() : context(select_device()) {}

context::context(std::string_view selector) : context(select_device(selector)) {}

context::context(const device_info& device) {
  namespace cl = detail::cl;
  detail::require_usable(device);
  detail::claim_driver();
  const detail::signal_shelter shelter;
  cl_int status = CL_SUCCESS;
  const cl::Context native(cl::Device(device.native, true), nullptr, nullptr, nullptr, &status);
  detail::check(status, "clCreateContext");
  inner_ = detail::make_state(device, native, detail::make_queue(native, device.native, true));
}

context::context(cl_context native, cl_command_queue queue) {
  namespace cl = detail::cl;
  if (native == nullptr || queue == nullptr) {
    throw usage_error("a context cannot wrap a null cl_context or cl_command_queue");
  }
  const std::vector<device_info> all = devices();
  const cl::CommandQueue wrapped(queue, true);
  if (wrapped.getInfo<CL_QUEUE_CONTEXT>()() != native) {
    throw usage_error("the cl_command_queue belongs to another cl_context than the one given");
  }
  if ((wrapped.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw usage_error("the cl_command_queue is out of order; Copse needs an in-order queue");
  }
  device_info device = detail::describe_device(wrapped.getInfo<CL_QUEUE_DEVICE>()());
  for (const device_info& listed : all) {
    if (listed.native == device.native) {
      device.number = listed.number;
    }
  }
  detail::require_usable(device);
  inner_ = detail::make_state(device, cl::Context(native, true), wrapped);
}

const device_info& context::device() const noexcept { return inner_->device(); }

void context::wait() const { detail::state_of(*this).finish(); }

cl_context context::native() const noexcept { return inner_->native()(); }

cl_command_queue context::native_queue() const noexcept { return inner_->queue()(); }

}  // namespace copse

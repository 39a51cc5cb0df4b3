#include <copse/event.hpp>

#include <copse/error.hpp>

#include "runtime/event_state.hpp"
#include "runtime/events.hpp"
#include "runtime/fork_guard.hpp"

namespace copse {
namespace detail {
namespace {

cl_ulong timestamp(const cl::Event& command, cl_profiling_info moment) {
  cl_ulong time = 0;
  const cl_int status = command.getProfilingInfo(moment, &time);
  if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
    throw usage_error("this event has no times; create its queue with CL_QUEUE_PROFILING_ENABLE");
  }
  check(status, "clGetEventProfilingInfo");
  return time;
}

}  // namespace

event make_event(event_state state) {
  event result;
  internals::of(result) = std::make_shared<const event_state>(std::move(state));
  return result;
}

event span_events(const event& first, const event& last) {
  if (first.native() == nullptr || last.native() == nullptr) {
    return last.native() == nullptr ? first : last;
  }
  event_state state = *internals::of(last);
  state.first = internals::of(first)->first;
  return make_event(std::move(state));
}

event marker(const context& device, const std::vector<cl_event>& earlier) {
  const cl::Event done = state_of(device).submit(
      "clEnqueueMarkerWithWaitList", [&](cl_command_queue queue, cl_event* marked) {
        return clEnqueueMarkerWithWaitList(queue, static_cast<cl_uint>(earlier.size()),
                                           earlier.empty() ? nullptr : earlier.data(), marked);
      });
  check(clFlush(device.native_queue()), "clFlush");
  return make_event({internals::of(device), done, done});
}

event finished_event(std::chrono::nanoseconds time, std::size_t work_group_size) {
  return make_event({.host_time = time, .work_group_size = work_group_size});
}

}  // namespace detail

event::event(cl_event native) {
  detail::claim_driver();
  const detail::cl::Event retained(native, true);
  *this = detail::make_event({.first = retained, .last = retained});
}

void event::wait() const {
  detail::require_unforked();
  if (native() == nullptr) {
    return;
  }
  if (inner_->owner) {
    inner_->owner->await(inner_->last, "clEnqueueNDRangeKernel");
  } else {
    detail::check(inner_->last.wait(), "clWaitForEvents");
    // NVIDIA's driver reports success for a wait on an event that has failed.
    detail::check(detail::status_of(inner_->last), "the work behind clWaitForEvents");
  }
}

bool event::done() const {
  detail::require_unforked();
  return native() == nullptr || detail::status_of(inner_->last) <= CL_COMPLETE;
}

std::chrono::nanoseconds event::duration() const {
  detail::require_unforked();
  if (native() == nullptr) {
    return inner_ ? inner_->host_time : std::chrono::nanoseconds{};
  }
  wait();
  return std::chrono::nanoseconds(detail::timestamp(inner_->last, CL_PROFILING_COMMAND_END) -
                                  detail::timestamp(inner_->first, CL_PROFILING_COMMAND_START));
}

std::size_t event::work_group_size() const noexcept { return inner_ ? inner_->work_group_size : 0; }

cl_event event::native() const noexcept { return inner_ ? inner_->last() : nullptr; }

}  // namespace copse

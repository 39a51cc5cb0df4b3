#include "runtime/context_state.hpp"

#include <fmt/core.h>

#include <copse/error.hpp>

namespace copse::detail {

context_state::context_state(device_info info, cl::Context native, cl::CommandQueue queue)
    : device_(std::move(info)), native_(std::move(native)), queue_(std::move(queue)) {}

context_state::~context_state() { queue_.finish(); }

void context_state::await(const cl::Event& done, const char* call) {
  const cl_int waited = status_of(done) == CL_COMPLETE ? CL_SUCCESS : done.wait();
  if (waited != CL_SUCCESS) {
    // The command may still be using host memory that the caller is about to release.
    queue_.finish();
  }
  const cl_int status = status_of(done);
  const std::lock_guard lock(work_mutex_);
  retire();
  record(status, call);
  record(waited, "clWaitForEvents");
  throw_if_failed();
}

void context_state::finish() {
  const cl_int status = queue_.finish();
  const std::lock_guard lock(work_mutex_);
  retire();
  record(status, "clFinish");
  throw_if_failed();
}

std::vector<cl::Event> context_state::watched_commands() {
  const std::lock_guard lock(work_mutex_);
  std::vector<cl::Event> commands;
  commands.reserve(pending_.size());
  for (const work& command : pending_) {
    commands.push_back(command.done);
  }
  return commands;
}

void context_state::retire() {
  while (!pending_.empty()) {
    const cl_int status = status_of(pending_.front().done);
    if (status > CL_COMPLETE) {
      return;
    }
    record(status, pending_.front().call);
    pending_.pop_front();
  }
}

void context_state::record(cl_int status, const char* call) {
  if (status < 0 && failure_ == CL_SUCCESS) {
    failure_ = status;
    failed_call_ = call;
  }
}

void context_state::throw_if_failed() {
  if (failure_ != CL_SUCCESS) {
    throw device_error(fmt::format("work on {} failed with {} in {}; the context's memory can no "
                                   "longer be trusted, so make a new context",
                                   device_.name, status_name(failure_), failed_call_),
                       failure_);
  }
}

bool is_working(context_state& state) noexcept {
  try {
    const std::vector<cl::Event> commands = state.watched_commands();
    return !commands.empty() && status_of(commands.back()) > CL_COMPLETE;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

cl::CommandQueue make_queue(const cl::Context& native, cl_device_id device, bool profiling) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(native, cl::Device(device, true),
                         profiling ? cl::QueueProperties::Profiling : cl::QueueProperties::None,
                         &status);
  check(status, "clCreateCommandQueueWithProperties");
  return queue;
}

cl::CommandQueue side_queue(const context_state& state) {
  // Mesa's driver for CPUs corrupts memory when one kernel runs on several queues.
  return state.device().name.starts_with("llvmpipe")
             ? state.queue()
             : make_queue(state.native(), state.device().native, false);
}

cl_int status_of(const cl::Event& done) {
  cl_int status = CL_COMPLETE;
  const cl_int asked = done.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status);
  return asked == CL_SUCCESS ? status : asked;
}

}  // namespace copse::detail

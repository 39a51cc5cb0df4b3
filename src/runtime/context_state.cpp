#include "runtime/context_state.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "runtime/interruption.hpp"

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

// Searches at random take a slow device of either kind a few tenths of a second over so much.
std::size_t context_state::short_work_bytes() const noexcept {
  return std::size_t{device_.kind == device_kind::cpu ? 32U : 1024U} << 20;
}

std::size_t context_state::weight_of(std::size_t bytes) const noexcept {
  // Each command has a price of its own.
  constexpr std::size_t most_commands = 256;
  return std::clamp(bytes, short_work_bytes() / most_commands, short_work_bytes() + 1);
}

void context_state::await_backlog(bool but_newest) {
  const auto is_short = [&] {
    const std::lock_guard lock(work_mutex_);
    const auto fits = [&] {
      return pending_.empty() ||
             backlog_ - (but_newest ? pending_.back().weight : 0) <= short_work_bytes();
    };
    return fits() || (retire(), fits());
  };
  if (!is_interruptible() || is_short()) {
    return;
  }
  // OpenCL has no wait with a time limit. A GPU's driver would spin too, but a CPU needs its cores.
  const std::chrono::microseconds spinning{device_.kind == device_kind::cpu ? 200 : 20'000};
  // Sleeps of this share of the time so far make the wait about 1% longer.
  constexpr int sleeps = 64;
  check(queue_.flush(), "clFlush");
  const auto start = std::chrono::steady_clock::now();
  while (!is_short()) {
    allow_interruption();
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited < spinning) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(
          std::min<std::chrono::nanoseconds>(waited / sleeps, time_between_looks));
    }
  }
}

void context_state::finish() {
  await_long_work();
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
    backlog_ -= pending_.front().weight;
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

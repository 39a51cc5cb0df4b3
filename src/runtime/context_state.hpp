#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>
#include <vector>

#include <copse/context.hpp>

#include "runtime/clhpp.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/status.hpp"

namespace copse::detail {

/// What the copies of a `context` share.
class context_state {
 public:
  context_state(device_info info, cl::Context native, cl::CommandQueue queue);
  context_state(const context_state&) = delete;
  context_state& operator=(const context_state&) = delete;
  ~context_state();

  [[nodiscard]] const device_info& device() const noexcept { return device_; }
  [[nodiscard]] const cl::Context& native() const noexcept { return native_; }
  [[nodiscard]] const cl::CommandQueue& queue() const noexcept { return queue_; }

  /// Calls `enqueue(queue, &event)`, the OpenCL function `call`, and keeps watch on the event.
  /// `bytes` is the memory that it may touch, as a measure of how long it takes.
  template <class Enqueue>
  cl::Event submit(const char* call, Enqueue enqueue, std::size_t bytes = 0) {
    const std::lock_guard lock(work_mutex_);
    retire();
    // Nothing may throw once the command is in flight, so its record comes first.
    cl::Event& done = pending_.emplace_back(work{{}, call, weight_of(bytes)}).done;
    const cl_int status = enqueue(queue_(), &done());
    if (status != CL_SUCCESS) {
      pending_.pop_back();
    }
    check(status, call);
    backlog_ += pending_.back().weight;
    return pending_.back().done;
  }

  /// Waits for the event. Then throws `device_error` if it or any work before it has failed; from
  /// then on, every wait throws, since nothing in the context's memory can be trusted.
  void await(const cl::Event& done, const char* call);
  void finish();

  /// These two wait only in a call that can be interrupted, and let it be. This one comes before a
  /// wait that cannot be left, such as for a copy to the host, and leaves little to wait for.
  void await_long_work() { await_backlog(false); }
  /// This one comes before more work is enqueued, and bounds what an interruption leaves running.
  /// The newest command does not count, so the device always has its next.
  void bound_backlog() { await_backlog(true); }

  /// The commands that have not been seen to end, oldest first.
  [[nodiscard]] std::vector<cl::Event> watched_commands();

  /// The context's one object of a higher layer's type, made on first use from this state. It must
  /// not hold a `context`, which would keep both alive for ever.
  template <class Part>
  Part& part() {
    const std::lock_guard lock(parts_mutex_);
    for (const auto& [type, object] : parts_) {
      if (type == typeid(Part)) {
        return *static_cast<Part*>(object.get());
      }
    }
    auto object = std::make_shared<Part>(*this);
    parts_.emplace_back(typeid(Part), object);
    return *object;
  }

 private:
  struct work {
    cl::Event done;
    const char* call;
    std::size_t weight;
  };

  [[nodiscard]] std::size_t short_work_bytes() const noexcept;
  [[nodiscard]] std::size_t weight_of(std::size_t bytes) const noexcept;
  void await_backlog(bool but_newest);

  void retire();
  void record(cl_int status, const char* call);
  void throw_if_failed();

  device_info device_;
  cl::Context native_;
  cl::CommandQueue queue_;

  std::mutex work_mutex_;
  std::deque<work> pending_;
  /// The sum of their weights.
  std::size_t backlog_ = 0;
  cl_int failure_ = CL_SUCCESS;
  const char* failed_call_ = nullptr;

  std::mutex parts_mutex_;
  std::vector<std::pair<std::type_index, std::shared_ptr<void>>> parts_;
};

/// Throws `usage_error` in a forked child.
inline context_state& state_of(const context& device) {
  require_unforked();
  return *internals::of(device);
}

/// Whether a watched command has yet to end. Never waits.
bool is_working(context_state& state) noexcept;

cl::CommandQueue make_queue(const cl::Context& native, cl_device_id device, bool profiling);

/// For work beside that of the context's queue; or that queue itself, where two are not safe.
cl::CommandQueue side_queue(const context_state& state);

/// The command's execution status; an error in asking counts as the command's own.
cl_int status_of(const cl::Event& done);

}  // namespace copse::detail

#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include <copse/detail/internals.hpp>
#include <copse/detail/opencl.hpp>

namespace copse {

namespace detail {
struct event_state;
}

/// A shared handle to the work of one call. Dropping it neither waits nor cancels.
class event {
 public:
  /// Stands for no work, and is done.
  event() = default;
  /// Retains an OpenCL event of your own, so that a launch can depend on it.
  explicit event(cl_event native);

  /// Blocks until the work is done. Throws `device_error` if it, or work before it, has failed.
  void wait() const;
  /// Whether `wait()` would return or throw at once.
  [[nodiscard]] bool done() const;

  /// Waits, then gives the time on the device; for a host batch, the time of the whole call.
  /// Throws `usage_error` on a queue of your own that has no profiling.
  [[nodiscard]] std::chrono::nanoseconds duration() const;
  /// The number of work-items in each work-group, or 0 if no kernel ran.
  [[nodiscard]] std::size_t work_group_size() const noexcept;

  /// Null if nothing is left to wait for; not retained for the caller.
  [[nodiscard]] cl_event native() const noexcept;

 private:
  friend detail::internals;
  std::shared_ptr<const detail::event_state> inner_;
};

}  // namespace copse

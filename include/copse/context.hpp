#pragma once

#include <memory>
#include <string_view>

#include <copse/detail/internals.hpp>
#include <copse/detail/opencl.hpp>
#include <copse/device.hpp>

namespace copse {

namespace detail {
class context_state;
}

/// A shared handle to one device and one in-order queue. Containers and programs hold a copy, so
/// they may outlive the object they were made from. Safe to use from many threads.
/// In a child forked after the first use of OpenCL, opening a context, or using one or anything
/// made from it, throws `usage_error`; destroying them is safe.
class context {
 public:
  /// On `select_device()`: the best device, or `$COPSE_DEVICE`.
  context();
  /// On `select_device(selector)`.
  explicit context(std::string_view selector);
  explicit context(const device_info& device);
  /// On your own OpenCL context and in-order queue, both of which it retains.
  context(cl_context native, cl_command_queue queue);

  // Moving copies, so that no context is ever empty.
  context(const context&) = default;
  context& operator=(const context&) = default;
  ~context() = default;

  [[nodiscard]] const device_info& device() const noexcept;

  /// Waits for all enqueued work. Throws `device_error` if any of it has failed.
  void wait() const;

  /// Valid while this context or anything made from it lives; not retained for the caller.
  [[nodiscard]] cl_context native() const noexcept;
  [[nodiscard]] cl_command_queue native_queue() const noexcept;

  /// Whether both are handles to the same context.
  friend bool operator==(const context&, const context&) = default;

 private:
  friend detail::internals;
  std::shared_ptr<detail::context_state> inner_;
};

}  // namespace copse

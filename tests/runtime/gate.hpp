#pragma once

#include <chrono>
#include <future>
#include <thread>

#include <copse/context.hpp>
#include <copse/error.hpp>
#include <copse/event.hpp>

namespace copse::test {

/// A user event that completes on `open()`, at the end of the scope, or by itself after `delay`,
/// so that a call that wrongly waits for it fails its test and does not hang.
class gate {
 public:
  /// Long enough for the host to run ahead of held work, where it fails to wait for it.
  static constexpr std::chrono::milliseconds briefly{40};

  explicit gate(const context& device, std::chrono::milliseconds delay = std::chrono::seconds(30))
      : device_(device), native_(clCreateUserEvent(device.native(), nullptr)) {
    opener_ = std::thread([this, delay, signal = signal_.get_future()] {
      signal.wait_for(delay);
      clSetUserEventStatus(native_, CL_COMPLETE);
    });
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() {
    open();
    clReleaseEvent(native_);
  }

  [[nodiscard]] event opened() const { return event(native_); }

  /// Keeps all later work of the context from starting until the gate opens.
  void hold_queue() const {
    const cl_int status =
        clEnqueueBarrierWithWaitList(device_.native_queue(), 1, &native_, nullptr);
    if (status != CL_SUCCESS) {
      throw device_error("clEnqueueBarrierWithWaitList failed", status);
    }
  }

  void open() {
    if (opener_.joinable()) {
      signal_.set_value();
      opener_.join();
    }
  }

 private:
  context device_;
  cl_event native_;
  std::promise<void> signal_;
  std::thread opener_;
};

}  // namespace copse::test

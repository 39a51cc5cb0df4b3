#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "memory/region.hpp"
#include "runtime/context_state.hpp"

namespace copse::detail {

/// A queue with pinned host memory and device memory for one piece of a host batch at a time.
/// Copies from pinned memory are several times faster than from the heap, and do not block.
class lane {
 public:
  explicit lane(context_state& state);
  lane(const lane&) = delete;
  lane& operator=(const lane&) = delete;
  ~lane();

  [[nodiscard]] cl_command_queue queue() const { return queue_(); }

  /// Starts copying `data` to the device memory of an input column, which holds `capacity` bytes.
  region send(const context& device, std::size_t column, std::size_t capacity,
              std::span<const std::byte> data);

  /// Pinned memory, for copies on any queue while the lane carries no batch.
  std::byte* pinned(std::size_t capacity) { return stage_for(0, capacity).host; }

  region output(const context& device, std::size_t capacity);
  void request_output(std::size_t bytes);
  const std::byte* await_output();

  /// Waits for whatever an interrupted batch has left in flight.
  void drain() noexcept;

 private:
  struct stage {
    cl::Buffer pinned;
    cl::Buffer device;
    std::byte* host = nullptr;
    std::size_t bytes = 0;
  };

  stage& stage_for(std::size_t slot, std::size_t capacity);
  void release(stage& old) noexcept;

  context_state& state_;
  cl::CommandQueue queue_;
  std::vector<stage> stages_;  // The output, then the inputs.
  std::vector<cl::Event> copies_;
};

/// Borrows one of the context's lanes, which are kept because pinning memory is slow.
class lane_loan {
 public:
  explicit lane_loan(const context& device);
  lane_loan(const lane_loan&) = delete;
  lane_loan& operator=(const lane_loan&) = delete;
  ~lane_loan();

  [[nodiscard]] lane& get() const { return *lane_; }

 private:
  context_state& state_;
  std::unique_ptr<lane> lane_;
};

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "memory/region.hpp"
#include "runtime/context_state.hpp"

namespace copse::detail {

/// A queue with device memory for one piece of a host batch at a time. The memory is its own, since
/// the pool orders reuse only on the context's queue.
class lane {
 public:
  explicit lane(context_state& state);

  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  /// The memory for a column of a piece, with room for at least `bytes`.
  const cl::Buffer& column(std::size_t number, std::size_t bytes);

 private:
  struct stage {
    cl::Buffer memory;
    std::size_t bytes = 0;
  };

  context_state& state_;
  cl::CommandQueue queue_;
  std::vector<stage> stages_;
};

/// Borrows one of the context's lanes, which are kept because making one is slow.
class lane_loan {
 public:
  explicit lane_loan(const context& device);
  lane_loan(const lane_loan&) = delete;
  lane_loan& operator=(const lane_loan&) = delete;
  ~lane_loan();

  lane* operator->() const { return lane_.get(); }

 private:
  context_state& state_;
  std::unique_ptr<lane> lane_;
};

}  // namespace copse::detail

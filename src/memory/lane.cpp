#include "memory/lane.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "memory/pool.hpp"

namespace copse::detail {
namespace {

struct idle_lanes {
  explicit idle_lanes(const context_state& /*state*/) {}

  std::mutex mutex;
  /// Has room for every lane there is, so that returning one cannot fail.
  std::vector<std::unique_ptr<lane>> lanes;
  std::size_t made = 0;
};

}  // namespace

lane::lane(context_state& state) : state_(state), queue_(side_queue(state)) {}

const cl::Buffer& lane::column(std::size_t number, std::size_t bytes) {
  stages_.resize(std::max(stages_.size(), number + 1));
  stage& kept = stages_[number];
  if (kept.bytes < bytes) {
    kept = {};
    kept.memory = create_buffer(state_, queue_, std::bit_ceil(bytes));
    kept.bytes = std::bit_ceil(bytes);
  }
  return kept.memory;
}

lane_loan::lane_loan(const context& device) : state_(state_of(device)) {
  auto& idle = state_.part<idle_lanes>();
  {
    const std::lock_guard lock(idle.mutex);
    if (!idle.lanes.empty()) {
      lane_ = std::move(idle.lanes.back());
      idle.lanes.pop_back();
      return;
    }
    idle.lanes.reserve(++idle.made);
  }
  lane_ = std::make_unique<lane>(state_);
}

lane_loan::~lane_loan() {
  auto& idle = state_.part<idle_lanes>();
  const std::lock_guard lock(idle.mutex);
  idle.lanes.push_back(std::move(lane_));
}

}  // namespace copse::detail

#include "memory/lane.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>

namespace copse::detail {
namespace {

struct idle_lanes {
  explicit idle_lanes(const context_state& /*state*/) {}

  std::mutex mutex;
  /// Has room for every lane there is, so that returning one cannot fail.
  std::vector<std::unique_ptr<lane>> lanes;
  std::size_t made = 0;
};

region borrow(const context& device, const cl::Buffer& memory) {
  return {device, {memory(), [](cl_mem /*kept by the lane*/) {}}};
}

}  // namespace

lane::lane(context_state& state)
    : state_(state), queue_(make_queue(state.native(), state.device().native, false)) {}

lane::~lane() {
  for (stage& old : stages_) {
    release(old);
  }
}

void lane::release(stage& old) noexcept {
  if (old.host != nullptr) {
    queue_.enqueueUnmapMemObject(old.pinned, old.host);
    queue_.finish();
  }
  old = {};
}

lane::stage& lane::stage_for(std::size_t slot, std::size_t capacity) {
  stages_.resize(std::max(stages_.size(), slot + 1));
  stage& kept = stages_[slot];
  if (kept.bytes < capacity) {
    release(kept);
    const std::size_t bytes = std::bit_ceil(capacity);
    cl_int status = CL_SUCCESS;
    kept.device = cl::Buffer(state_.native(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "clCreateBuffer");
    kept.pinned = cl::Buffer(state_.native(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
    check(status, "clCreateBuffer");
    void* host = queue_.enqueueMapBuffer(kept.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                         nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    kept.host = static_cast<std::byte*>(host);
    kept.bytes = bytes;
  }
  return kept;
}

region lane::send(const context& device, std::size_t column, std::size_t capacity,
                  std::span<const std::byte> data) {
  const stage& input = stage_for(column + 1, capacity);
  std::memcpy(input.host, data.data(), data.size());
  check(queue_.enqueueWriteBuffer(input.device, CL_FALSE, 0, data.size(), input.host, nullptr,
                                  &copies_.emplace_back()),
        "clEnqueueWriteBuffer");
  return borrow(device, input.device);
}

region lane::output(const context& device, std::size_t capacity) {
  return borrow(device, stage_for(0, capacity).device);
}

void lane::request_output(std::size_t bytes) {
  check(queue_.enqueueReadBuffer(stages_[0].device, CL_FALSE, 0, bytes, stages_[0].host, nullptr,
                                 &copies_.emplace_back()),
        "clEnqueueReadBuffer");
  check(queue_.flush(), "clFlush");
}

const std::byte* lane::await_output() {
  state_.await(copies_.back(), "clEnqueueReadBuffer");
  copies_.pop_back();
  for (const cl::Event& input : copies_) {
    state_.await(input, "clEnqueueWriteBuffer");
  }
  copies_.clear();
  return stages_[0].host;
}

void lane::drain() noexcept {
  if (!copies_.empty()) {
    queue_.finish();
    copies_.clear();
  }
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
  lane_->drain();
  auto& idle = state_.part<idle_lanes>();
  const std::lock_guard lock(idle.mutex);
  idle.lanes.push_back(std::move(lane_));
}

}  // namespace copse::detail

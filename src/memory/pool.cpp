#include "memory/pool.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"

namespace copse::detail {
namespace {

// The largest alignment that every driver grants, and a cache line or more on all of them.
constexpr cl_uint svm_alignment = 128;
// Enough to keep the results and scratch of the largest grouped batch, without starving others.
constexpr std::size_t idle_share = 8;
constexpr std::size_t max_idle_bytes = std::size_t{4} << 30;
// Keeps the search for a block short.
constexpr std::size_t max_idle_blocks = 128;

[[noreturn]] void refuse_size(const device_info& device, const std::string& asked) {
  throw out_of_memory(
      fmt::format("{} asked for, but the largest allocation on {} is {} bytes; split the data",
                  asked, device.name, device.max_allocation));
}

}  // namespace

memory_pool::memory_pool(context_state& state) : state_(state) {
  idle_.reserve(max_idle_blocks + 1);
}

memory_pool::~memory_pool() { trim(0); }

block memory_pool::take(block::kind type, std::size_t bytes) {
  const device_info& device = state_.device();
  if (bytes > device.max_allocation) {
    refuse_size(device, fmt::format("{} bytes", bytes));
  }
  const std::lock_guard lock(mutex_);
  const auto match = std::ranges::find_if(
      idle_, [&](const block& idle) { return idle.type == type && idle.bytes == bytes; });
  if (match != idle_.end()) {
    const block reused = *match;
    idle_.erase(match);
    idle_bytes_ -= bytes;
    return reused;
  }

  void* handle = allocate(type, bytes);
  if (handle == nullptr && !idle_.empty()) {
    trim(0);
    handle = allocate(type, bytes);
  }
  if (handle == nullptr) {
    throw out_of_memory(fmt::format(
        "{} bytes asked for, but {} has no room for them: of its {} bytes, this context holds {}; "
        "free some containers, or use smaller batches",
        bytes, device.name, device.memory, held_bytes_));
  }
  held_bytes_ += bytes;
  if (type != block::kind::buffer) {
    svm_sizes_[static_cast<const std::byte*>(handle)] = bytes;
  }
  return {type, bytes, handle};
}

bool memory_pool::holds(const void* address) {
  const auto* wanted = static_cast<const std::byte*>(address);
  const std::lock_guard lock(mutex_);
  const auto after = svm_sizes_.upper_bound(wanted);
  return after != svm_sizes_.begin() &&
         std::less{}(wanted, std::prev(after)->first + std::prev(after)->second);
}

void memory_pool::give_back(block used) noexcept {
  const std::size_t limit = std::min(state_.device().memory / idle_share, max_idle_bytes);
  const std::lock_guard lock(mutex_);
  // The host uses atomic memory without waiting for the queue, so it cannot be reused in flight.
  if (used.type == block::kind::atomic || used.bytes > limit) {
    free(used);
    return;
  }
  idle_.insert(idle_.begin(), used);
  idle_bytes_ += used.bytes;
  trim(limit);
}

void* memory_pool::allocate(block::kind type, std::size_t bytes) {
  // Some drivers grant any allocation, and fail only when a kernel needs it.
  if (held_bytes_ + bytes > state_.device().memory) {
    return nullptr;
  }
  if (type == block::kind::buffer) {
    return clCreateBuffer(state_.native()(), CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  }
  cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
  if (type != block::kind::coarse) {
    flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
  }
  if (type == block::kind::atomic) {
    flags |= CL_MEM_SVM_ATOMICS;
  }
  return clSVMAlloc(state_.native()(), flags, bytes, svm_alignment);
}

void memory_pool::free(const block& unused) noexcept {
  if (unused.type == block::kind::buffer) {
    clReleaseMemObject(static_cast<cl_mem>(unused.handle));
  } else {
    state_.queue().finish();  // clSVMFree does not wait for work that uses the memory.
    clSVMFree(state_.native()(), unused.handle);
    svm_sizes_.erase(static_cast<const std::byte*>(unused.handle));
  }
  held_bytes_ -= unused.bytes;
}

void memory_pool::trim(std::size_t idle_limit) noexcept {
  while (idle_bytes_ > idle_limit || idle_.size() > max_idle_blocks) {
    free(idle_.back());
    idle_bytes_ -= idle_.back().bytes;
    idle_.pop_back();
  }
}

memory_pool& pool_of(const context& device) { return state_of(device).part<memory_pool>(); }

std::size_t allocation_bytes(const context& device, std::size_t count, std::size_t element_bytes) {
  std::size_t bytes = 0;
  const bool overflow = __builtin_mul_overflow(count, element_bytes, &bytes);
  if (overflow || bytes > device.device().max_allocation) {
    refuse_size(device.device(), overflow
                                     ? fmt::format("{} elements of {} bytes", count, element_bytes)
                                     : fmt::format("{} bytes ({} elements)", bytes, count));
  }
  return bytes;
}

std::size_t size_class(const context& device, std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 32, svm_alignment);
  const std::size_t rounded = round_up(std::max<std::size_t>(bytes, 1), step);
  return std::max(bytes, std::min(rounded, device.device().max_allocation));
}

}  // namespace copse::detail

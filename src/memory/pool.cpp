#include "memory/pool.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <utility>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "memory/cuda_buffer.hpp"
#include "memory/huge_pages.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"
#include "runtime/vendor.hpp"

namespace copse::detail {
namespace {

// The largest alignment that every driver grants, and a cache line or more on all of them.
constexpr cl_uint svm_alignment = 128;
// Enough to keep all the scratch of a large build, without starving others.
constexpr std::size_t idle_share = 8;
// SVM may take as much of the host's memory as of the device's.
constexpr std::size_t max_idle_host_bytes = std::size_t{4} << 30;
// A job that repeats needs little more than it ever used at once. Beyond this many times that, idle
// blocks are those that a growing container has left behind.
constexpr std::size_t idle_per_most_lent = 3;
// Less is not worth freeing.
constexpr std::size_t min_idle_bytes = std::size_t{16} << 20;
// Keeps the search for a block short.
constexpr std::size_t max_idle_blocks = 128;

[[noreturn]] void refuse_size(const device_info& device, const std::string& asked) {
  throw out_of_memory(
      fmt::format("{} asked for, but the largest allocation on {} is {} bytes; split the data",
                  asked, device.name, device.max_allocation));
}

struct borrowed_block {
  explicit borrowed_block(const context& device) : owner(device) {}
  borrowed_block(const borrowed_block&) = delete;
  borrowed_block& operator=(const borrowed_block&) = delete;
  ~borrowed_block() {
    try {
      if (memory.handle != nullptr) {
        pool_of(owner).give_back(memory);
      }
    } catch (const std::exception&) {
      // A forked child may not use the context.
    }
  }

  context owner;
  block memory;
};

}  // namespace

// NVIDIA's driver pins a copy of all SVM on the host, which takes a hundred times as long as
// allocating a plain buffer.
memory_pool::memory_pool(context_state& state)
    : state_(state),
      first_placement_(made_by_nvidia(state.device().native) ? block::kind::buffer
                                                             : block::kind::coarse),
      maps_whole_blocks_(made_by_amd(state.device().native)) {
  idle_.reserve(max_idle_blocks + 1);
}

memory_pool::~memory_pool() { trim(0); }

block memory_pool::take(block::kind type, std::size_t bytes, std::size_t most_bytes) {
  const device_info& device = state_.device();
  if (bytes > device.max_allocation) {
    refuse_size(device, fmt::format("{} bytes", bytes));
  }
  const std::lock_guard lock(mutex_);
  auto best = idle_.end();
  for (auto idle = idle_.begin(); idle != idle_.end(); ++idle) {
    if (idle->type == type && idle->bytes >= bytes && idle->bytes <= most_bytes) {
      best = idle;
      most_bytes = idle->bytes - 1;
    }
  }
  if (best != idle_.end()) {
    const block reused = *best;
    idle_.erase(best);
    return count_as_lent(reused);
  }

  block made = allocate(type, bytes);
  if (made.handle == nullptr && !idle_.empty()) {
    trim(0);
    made = allocate(type, bytes);
  }
  if (made.handle == nullptr) {
    throw out_of_memory(fmt::format(
        "{} bytes asked for, but {} has no room for them: of its {} bytes, this context holds {}; "
        "free some containers, or use smaller batches",
        bytes, device.name, device.memory, held_bytes_));
  }
  held_bytes_ += bytes;
  try {
    if (!made.plain()) {
      svm_sizes_[made.address()] = bytes;
    }
  } catch (...) {
    free(made);
    throw;
  }
  return count_as_lent(made);
}

block memory_pool::count_as_lent(const block& taken) noexcept {
  lent_bytes_ += taken.bytes;
  most_lent_bytes_ = std::max(most_lent_bytes_, lent_bytes_);
  return taken;
}

void memory_pool::free_idle() noexcept {
  const std::lock_guard lock(mutex_);
  trim(0);
}

bool memory_pool::holds(const void* address) {
  const auto* wanted = static_cast<const std::byte*>(address);
  const std::lock_guard lock(mutex_);
  const auto after = svm_sizes_.upper_bound(wanted);
  return after != svm_sizes_.begin() &&
         std::less{}(wanted, std::prev(after)->first + std::prev(after)->second);
}

void memory_pool::give_back(const block& used) noexcept {
  const std::lock_guard lock(mutex_);
  lent_bytes_ -= used.bytes;
  // The host uses atomic memory without waiting for the queue, so it cannot be reused in flight.
  if (used.type == block::kind::atomic) {
    free(used);
    return;
  }
  idle_.insert(idle_.begin(), used);
  trim(std::min<std::size_t>(state_.device().memory / idle_share,
                             std::max(min_idle_bytes, idle_per_most_lent * most_lent_bytes_)));
}

block memory_pool::allocate(block::kind type, std::size_t bytes) {
  // Some drivers grant any allocation, and fail only when a kernel needs it.
  if (held_bytes_ + bytes > state_.device().memory) {
    return {};
  }
  try {
    if (type == block::kind::cuda_buffer) {
      const auto shared = std::make_shared<cuda_buffer>(state_, bytes);
      return {type, bytes, shared->native(), shared};
    }
    if (type == block::kind::buffer) {
      return {type, bytes, std::exchange(create_buffer(state_, state_.queue(), bytes)(), nullptr)};
    }
  } catch (const out_of_memory&) {
    return {};
  }
  return {type, bytes, allocate_svm(type, bytes)};
}

void* memory_pool::allocate_svm(block::kind type, std::size_t bytes) {
  cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
  if (type != block::kind::coarse) {
    flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
  }
  if (type == block::kind::atomic) {
    flags |= CL_MEM_SVM_ATOMICS;
  }
  void* address = clSVMAlloc(state_.native()(), flags, bytes, svm_alignment);
  if (address != nullptr && state_.device().kind == device_kind::cpu) {
    advise_huge_pages(address, bytes);
  }
  return address;
}

void memory_pool::free(const block& unused) noexcept {
  if (unused.type == block::kind::buffer) {
    clReleaseMemObject(unused.buffer());
  } else if (!unused.plain()) {
    state_.queue().finish();  // clSVMFree does not wait for work that uses the memory.
    clSVMFree(state_.native()(), unused.handle);
    svm_sizes_.erase(unused.address());
  }
  held_bytes_ -= unused.bytes;
}

void memory_pool::trim(std::size_t limit) noexcept {
  std::size_t host_limit = max_idle_host_bytes;
  std::size_t kept = 0;
  for (const block& idle : idle_) {
    const std::size_t on_host =
        idle.plain() && !state_.device().shares_host_memory ? 0 : idle.bytes;
    if (kept == max_idle_blocks || idle.bytes > limit || on_host > host_limit) {
      free(idle);
    } else {
      limit -= idle.bytes;
      host_limit -= on_host;
      idle_[kept++] = idle;
    }
  }
  idle_.resize(kept);
}

memory_pool& pool_of(const context& device) { return state_of(device).part<memory_pool>(); }

std::shared_ptr<block> borrow_block(const context& device, block::kind type, std::size_t bytes,
                                    std::size_t most_bytes) {
  const auto borrowed = std::make_shared<borrowed_block>(device);
  borrowed->memory = pool_of(device).take(type, bytes, most_bytes);
  return {borrowed, &borrowed->memory};
}

cl::Buffer create_buffer(const context_state& state, const cl::CommandQueue& queue,
                         std::size_t bytes) {
  const bool on_host = state.device().kind == device_kind::cpu;
  cl_int status = CL_SUCCESS;
  cl::Buffer made(state.native(), CL_MEM_READ_WRITE | (on_host ? CL_MEM_ALLOC_HOST_PTR : 0), bytes,
                  nullptr, &status);
  check(status, "clCreateBuffer");
  if (!on_host) {
    // A migration would do too, but NVIDIA's driver crashes on one that has to wait in the queue.
    check(queue.enqueueFillBuffer(made, cl_uchar{0}, 0, 1), "clEnqueueFillBuffer");
  }
  return made;
}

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

#include "memory/pool.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <exception>
#include <utility>

#include <fmt/core.h>
#include <malloc.h>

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
// Idle blocks in the host's memory are freed once the context has been at rest this long. A loop
// that pauses for longer loses a small share of its time to new pages.
constexpr std::chrono::seconds most_time_at_rest{2};
// Or once they have been idle this long, while other blocks were in use.
constexpr std::chrono::seconds most_time_idle{30};

/// A CPU's driver takes its blocks from the heap, where glibc keeps free ones of up to 32 MiB.
void trim_heap() noexcept {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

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
        pool_of(owner).give_back(std::move(memory));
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
      maps_whole_blocks_(made_by_amd(state.device().native)) {}

memory_pool::~memory_pool() {
  janitor_.dismiss();
  free_idle();
}

block memory_pool::take(block::kind type, std::size_t bytes, std::size_t most_bytes) {
  const device_info& device = state_.device();
  if (bytes > device.max_allocation) {
    refuse_size(device, fmt::format("{} bytes", bytes));
  }
  if (block reused = reuse(type, bytes, most_bytes); reused.handle != nullptr) {
    return reused;
  }
  std::unique_lock lock(mutex_);
  const bool hoards = held_bytes_ - lent_bytes_ - idle_bytes_ > device.memory / idle_share;
  lock.unlock();
  if (hoards) {
    state_.await_long_work();
  }
  const std::lock_guard growing(growing_mutex_);
  if (hoards) {
    free_surplus();
  }
  block made = allocate(type, bytes);
  if (made.handle == nullptr) {
    free_idle();
    cuda::free_dropped();
    made = allocate(type, bytes);
  }
  if (made.handle == nullptr) {
    lock.lock();
    throw out_of_memory(fmt::format(
        "{} bytes asked for, but {} has no room for them: of its {} bytes, this context holds {}; "
        "free some containers, or use smaller batches",
        bytes, device.name, device.memory, held_bytes_));
  }
  return made;
}

block memory_pool::reuse(block::kind type, std::size_t bytes, std::size_t most_bytes) {
  const std::lock_guard lock(mutex_);
  auto best = idle_.end();
  for (auto idle = idle_.begin(); idle != idle_.end(); ++idle) {
    const block& found = idle->memory;
    if (found.type == type && found.bytes >= bytes && found.bytes <= most_bytes) {
      best = idle;
      most_bytes = found.bytes - 1;
    }
  }
  if (best == idle_.end()) {
    return {};
  }
  spare_entries_.splice(spare_entries_.end(), idle_, best);
  idle_bytes_ -= best->memory.bytes;
  count_as_lent(best->memory);
  return std::exchange(best->memory, {});
}

void memory_pool::count_as_lent(const block& taken) noexcept {
  lent_bytes_ += taken.bytes;
  most_lent_bytes_ = std::max(most_lent_bytes_, lent_bytes_);
  last_use_ = clock::now();
}

bool memory_pool::holds(const void* address) {
  const auto* wanted = static_cast<const std::byte*>(address);
  const std::lock_guard lock(mutex_);
  const auto after = svm_sizes_.upper_bound(wanted);
  return after != svm_sizes_.begin() &&
         std::less{}(wanted, std::prev(after)->first + std::prev(after)->second);
}

void memory_pool::give_back(block used) noexcept {
  const std::lock_guard lock(mutex_);
  lent_bytes_ -= used.bytes;
  last_use_ = clock::now();
  spare_entries_.front() = {std::move(used), last_use_};
  const block& entered = spare_entries_.front().memory;
  // The host uses atomic memory without waiting for the queue, so it cannot be reused in flight.
  if (entered.type == block::kind::atomic) {
    surplus_.splice(surplus_.end(), spare_entries_, spare_entries_.begin());
  } else {
    idle_.splice(idle_.begin(), spare_entries_, spare_entries_.begin());
    idle_bytes_ += entered.bytes;
    trim(std::min<std::size_t>(state_.device().memory / idle_share,
                               std::max(min_idle_bytes, idle_per_most_lent * most_lent_bytes_)));
  }
  call_janitor();
}

block memory_pool::allocate(block::kind type, std::size_t bytes) {
  block_queue entry(1);
  std::unique_lock lock(mutex_);
  // Some drivers grant any allocation, and fail only when a kernel needs it.
  if (held_bytes_ + bytes > state_.device().memory) {
    return {};
  }
  lock.unlock();
  block made = ask_driver(type, bytes);
  if (made.handle == nullptr) {
    return {};
  }
  lock.lock();
  held_bytes_ += bytes;
  try {
    if (!made.plain()) {
      svm_sizes_[made.address()] = bytes;
    }
  } catch (...) {
    lock.unlock();
    free(std::move(made));
    throw;
  }
  spare_entries_.splice(spare_entries_.end(), entry);
  count_as_lent(made);
  return made;
}

block memory_pool::ask_driver(block::kind type, std::size_t bytes) {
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

void memory_pool::free(block unused) noexcept {
  if (unused.type == block::kind::buffer) {
    clReleaseMemObject(unused.buffer());
  } else if (!unused.plain()) {
    {
      // First, since the driver may give the address to another thread at once.
      const std::lock_guard lock(mutex_);
      svm_sizes_.erase(unused.address());
    }
    clSVMFree(state_.native()(), unused.handle);
  }
  unused.with_cuda.reset();
  const std::lock_guard lock(mutex_);
  held_bytes_ -= unused.bytes;
}

void memory_pool::free_surplus() noexcept {
  const std::lock_guard freeing(freeing_mutex_);
  block_queue unused;
  {
    const std::lock_guard lock(mutex_);
    unused.swap(surplus_);
  }
  if (!std::ranges::all_of(unused, &block::plain, &released_block::memory)) {
    state_.queue().finish();  // clSVMFree does not wait for work that uses the memory.
  }
  for (released_block& one : unused) {
    free(std::move(one.memory));
  }
}

void memory_pool::free_idle() noexcept {
  {
    const std::lock_guard lock(mutex_);
    trim(0);
  }
  free_surplus();
}

void memory_pool::tidy() noexcept {
  bool expired = false;
  if (state_.device().shares_host_memory) {
    const bool working = is_working(state_);
    const std::lock_guard lock(mutex_);
    const clock::time_point now = clock::now();
    const std::size_t before = idle_bytes_;
    last_use_ = working ? now : last_use_;
    trim(min_idle_bytes, now - last_use_ >= most_time_at_rest ? now : now - most_time_idle);
    expired = idle_bytes_ != before;
  }
  free_surplus();
  if (expired) {
    trim_heap();
  }
  const std::lock_guard lock(mutex_);
  call_janitor();
}

void memory_pool::trim(std::size_t limit, clock::time_point cutoff) noexcept {
  std::size_t host_limit = max_idle_host_bytes;
  std::size_t kept = 0;
  for (auto next = idle_.begin(); next != idle_.end();) {
    const auto idle = next++;
    if (idle->since > cutoff) {
      continue;
    }
    const std::size_t bytes = idle->memory.bytes;
    const std::size_t on_host =
        idle->memory.plain() && !state_.device().shares_host_memory ? 0 : bytes;
    if (kept == max_idle_blocks || bytes > limit || on_host > host_limit) {
      surplus_.splice(surplus_.end(), idle_, idle);
      idle_bytes_ -= bytes;
    } else {
      limit -= bytes;
      host_limit -= on_host;
      ++kept;
    }
  }
}

void memory_pool::call_janitor() noexcept {
  if (!surplus_.empty()) {
    janitor_.call_at(last_use_);
  } else if (state_.device().shares_host_memory && idle_bytes_ > min_idle_bytes) {
    janitor_.call_at(last_use_ + most_time_at_rest);
  }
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

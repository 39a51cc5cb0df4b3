#include "memory/host_scratch.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <vector>

#include <copse/error.hpp>

#include "runtime/context_state.hpp"

namespace copse::detail {

struct pinned_block {
  pinned_block(const context_state& state, cl::CommandQueue mapper, std::size_t size)
      : queue(std::move(mapper)), bytes(size) {
    cl_int status = CL_SUCCESS;
    buffer = cl::Buffer(state.native(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
    check(status, "clCreateBuffer");
    host = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes,
                                  nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
  }
  pinned_block(const pinned_block&) = delete;
  pinned_block& operator=(const pinned_block&) = delete;
  ~pinned_block() {
    queue.enqueueUnmapMemObject(buffer, host);
    queue.finish();
  }

  cl::CommandQueue queue;
  std::size_t bytes;
  cl::Buffer buffer;
  void* host = nullptr;
};

/// Keeps as many blocks as were ever in use at once, because pinning memory is slow.
class pinned_pool {
 public:
  explicit pinned_pool(const context_state& state) : state_(state), queue_(side_queue(state)) {}

  std::unique_ptr<pinned_block> take(std::size_t bytes) {
    std::unique_ptr<pinned_block> found = take_idle(bytes);
    if (!found || found->bytes < bytes) {
      found.reset();
      found = std::make_unique<pinned_block>(state_, queue_, std::bit_ceil(bytes));
    }
    return found;
  }

  void give_back(std::unique_ptr<pinned_block> used) noexcept {
    const std::lock_guard lock(mutex_);
    const auto place = first_holding(used->bytes);
    idle_.insert(place, std::move(used));
  }

 private:
  using block_vector = std::vector<std::unique_ptr<pinned_block>>;

  block_vector::iterator first_holding(std::size_t bytes) {
    return std::ranges::find_if(idle_, [&](const auto& one) { return one->bytes >= bytes; });
  }

  /// The smallest that is large enough, or else one to replace.
  std::unique_ptr<pinned_block> take_idle(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      idle_.reserve(++made_);
      return nullptr;
    }
    const auto fitting = first_holding(bytes);
    const auto chosen = fitting != idle_.end() ? fitting : idle_.begin();
    std::unique_ptr<pinned_block> taken = std::move(*chosen);
    idle_.erase(chosen);
    return taken;
  }

  const context_state& state_;
  /// Not the context's, so that a map waits for no work.
  cl::CommandQueue queue_;
  std::mutex mutex_;
  /// By size. It has room for every block there is, so that returning one cannot fail.
  block_vector idle_;
  std::size_t made_ = 0;
};

host_scratch::host_scratch(const context& device, std::size_t bytes, bool for_copies) {
  // Pinning less takes as long.
  constexpr std::size_t least_pinned_bytes = std::size_t{64} << 10;
  constexpr std::size_t most_pinned_bytes = std::size_t{16} << 20;
  if (for_copies && bytes <= std::min(most_pinned_bytes, device.device().max_allocation / 2)) {
    try {
      pool_ = &state_of(device).part<pinned_pool>();
      pinned_ = pool_->take(std::max(bytes, least_pinned_bytes));
      data_ = static_cast<std::byte*>(pinned_->host);
      return;
    } catch (const out_of_memory&) {
      // A copy only takes longer from the heap, and an edit that has begun must not fail for this.
    }
  }
  heap_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  data_ = heap_.get();
}

host_scratch::~host_scratch() {
  if (pinned_) {
    pool_->give_back(std::move(pinned_));
  }
}

}  // namespace copse::detail

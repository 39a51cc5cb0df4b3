#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include <copse/context.hpp>

#include "memory/block.hpp"
#include "runtime/clhpp.hpp"

namespace copse::detail {

/// A context's device memory. Released blocks are kept for reuse, because allocating is slow. That
/// is safe with work in flight: all later use of a block is ordered behind it by the queue.
class memory_pool {
 public:
  explicit memory_pool(context_state& state);
  memory_pool(const memory_pool&) = delete;
  memory_pool& operator=(const memory_pool&) = delete;
  ~memory_pool();

  /// Where memory starts that may never need an address.
  [[nodiscard]] block::kind first_placement() const noexcept { return first_placement_; }
  /// AMD's driver refuses a map that starts inside a block, so no map could follow a partial one.
  [[nodiscard]] bool maps_whole_blocks() const noexcept { return maps_whole_blocks_; }

  /// A new block of `bytes`, or a released one of up to `most_bytes`. Its content is unspecified.
  /// Throws `out_of_memory`.
  block take(block::kind type, std::size_t bytes, std::size_t most_bytes);
  void give_back(const block& used) noexcept;
  /// Whether the address lies in SVM of this context.
  [[nodiscard]] bool holds(const void* address);
  /// Frees the blocks that are kept for reuse, which may wait for enqueued work.
  void free_idle() noexcept;

 private:
  /// Without a handle if there is no room.
  block allocate(block::kind type, std::size_t bytes);
  void* allocate_svm(block::kind type, std::size_t bytes);
  block count_as_lent(const block& taken) noexcept;
  void free(const block& unused) noexcept;
  /// Frees the oldest idle blocks, until the rest take at most `limit` bytes.
  void trim(std::size_t limit) noexcept;

  context_state& state_;
  block::kind first_placement_;
  bool maps_whole_blocks_;
  std::mutex mutex_;
  /// The size of each SVM block, lent or idle, by its address.
  std::map<const std::byte*, std::size_t> svm_sizes_;
  std::vector<block> idle_;  // Newest first. It never needs to grow.
  std::size_t held_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
  std::size_t most_lent_bytes_ = 0;
};

memory_pool& pool_of(const context& device);

/// A block of the pool, which goes back with its last owner unless its handle has been cleared.
std::shared_ptr<block> borrow_block(const context& device, block::kind type, std::size_t bytes,
                                    std::size_t most_bytes);

/// Drivers like to put off allocating a plain buffer until its first use, where some can only
/// abort. This one has its memory, or throws `out_of_memory`.
cl::Buffer create_buffer(const context_state& state, const cl::CommandQueue& queue,
                         std::size_t bytes);

/// The bytes of `count` elements. Throws `out_of_memory` if one allocation cannot hold them.
std::size_t allocation_bytes(const context& device, std::size_t count, std::size_t element_bytes);

/// Rounds up by at most 3%, so that similar sizes share released blocks.
std::size_t size_class(const context& device, std::size_t bytes);

}  // namespace copse::detail

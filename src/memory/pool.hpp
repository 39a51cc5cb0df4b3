#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include <copse/context.hpp>

#include "memory/block.hpp"
#include "memory/janitor.hpp"
#include "runtime/clhpp.hpp"

namespace copse::detail {

/// A context's device memory. Released blocks are kept for reuse, because allocating is slow. That
/// is safe with work in flight: all later use of a block is ordered behind it by the queue.
/// Freeing a block waits for that work, so a janitor does it, and never whoever gives it back.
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
  /// Never waits.
  void give_back(block used) noexcept;
  /// Waits until the blocks that are not kept for reuse have been freed.
  void free_surplus() noexcept;
  /// The same for all that are not lent.
  void free_idle() noexcept;
  /// Whether the address lies in SVM of this context.
  [[nodiscard]] bool holds(const void* address);

 private:
  using clock = janitor::clock;
  struct released_block {
    block memory;
    clock::time_point since;
  };
  using block_queue = std::list<released_block>;

  /// These two give a block without a handle if there is none, or no room.
  block reuse(block::kind type, std::size_t bytes, std::size_t most_bytes);
  block allocate(block::kind type, std::size_t bytes);
  block ask_driver(block::kind type, std::size_t bytes);
  void* allocate_svm(block::kind type, std::size_t bytes);
  void free(block unused) noexcept;
  /// The janitor's chore.
  void tidy() noexcept;

  // These need `mutex_`.
  void count_as_lent(const block& taken) noexcept;
  /// Makes surplus of the oldest blocks that have been idle since `cutoff`, until the rest of those
  /// take at most `limit` bytes.
  void trim(std::size_t limit, clock::time_point cutoff = clock::time_point::max()) noexcept;
  void call_janitor() noexcept;

  context_state& state_;
  block::kind first_placement_;
  bool maps_whole_blocks_;
  /// Held while a block is made, and while blocks are freed. All three are taken in this order.
  std::mutex growing_mutex_;
  std::mutex freeing_mutex_;
  /// Never held during a call of the driver, which may wait.
  std::mutex mutex_;
  /// The size of each SVM block, lent or not, by its address.
  std::map<const std::byte*, std::size_t> svm_sizes_;
  block_queue idle_;  // Newest first.
  block_queue surplus_;
  /// An empty entry for each lent block, so that giving one back needs no memory.
  block_queue spare_entries_;
  std::size_t held_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
  std::size_t most_lent_bytes_ = 0;
  clock::time_point last_use_;
  janitor janitor_{[this] { tidy(); }};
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

#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <vector>

#include <copse/context.hpp>
#include <copse/sharing.hpp>

namespace copse::detail {

/// Device memory as the driver gives it: SVM, or a plain buffer, which is far cheaper to allocate.
struct block {
  enum class kind { coarse, fine, atomic, buffer };

  kind type = kind::coarse;
  std::size_t bytes = 0;
  void* handle = nullptr;
};

/// A context's device memory. Released blocks are kept for reuse, because allocating is slow. That
/// is safe with work in flight: all later use of a block is ordered behind it by the queue.
class memory_pool {
 public:
  explicit memory_pool(context_state& state);
  memory_pool(const memory_pool&) = delete;
  memory_pool& operator=(const memory_pool&) = delete;
  ~memory_pool();

  /// Exactly `bytes`, with unspecified content. Throws `out_of_memory`.
  block take(block::kind type, std::size_t bytes);
  void give_back(block used) noexcept;
  /// Whether the address lies in SVM of this context.
  [[nodiscard]] bool holds(const void* address);

 private:
  void* allocate(block::kind type, std::size_t bytes);
  void free(const block& unused) noexcept;
  void trim(std::size_t idle_limit) noexcept;

  context_state& state_;
  std::mutex mutex_;
  /// The size of each SVM block, lent or idle, by its address.
  std::map<const std::byte*, std::size_t> svm_sizes_;
  std::vector<block> idle_;  // Newest first. It never needs to grow.
  std::size_t idle_bytes_ = 0;
  std::size_t held_bytes_ = 0;
};

memory_pool& pool_of(const context& device);

/// The bytes of `count` elements. Throws `out_of_memory` if one allocation cannot hold them.
std::size_t allocation_bytes(const context& device, std::size_t count, std::size_t element_bytes);

/// Rounds up by at most 3%, so that similar sizes share released blocks.
std::size_t size_class(const context& device, std::size_t bytes);

}  // namespace copse::detail

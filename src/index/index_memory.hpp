#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <shared_mutex>

#include <copse/detail/argument.hpp>

#include "memory/block_list.hpp"

namespace copse::detail {

/// An index's SVM, which starts with its header. Once the host has used it, it stays mapped until
/// the device needs it back, so that a run of single keys or edits costs one map.
class index_memory {
 public:
  explicit index_memory(const context& owner) : blocks_(owner) {}

  [[nodiscard]] const context& owner() const noexcept { return blocks_.owner(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return blocks_.bytes(); }
  [[nodiscard]] std::byte* start() const;
  [[nodiscard]] bool on_host() const noexcept { return holder_ != holder::device; }

  /// The host may read while the result lives. Safe beside other const calls.
  [[nodiscard]] std::shared_lock<std::shared_mutex> read_on_host() const;
  /// The host may write until the next call here.
  block_list& write_on_host();

  /// For a kernel that only reads. Safe beside other const calls.
  [[nodiscard]] argument as_argument() const;
  /// For work on the device that writes: the first block.
  const std::shared_ptr<allocation>& write_on_device();

  /// Swaps all the blocks for these, which are filled.
  void replace(std::initializer_list<std::shared_ptr<allocation>> filled);

 private:
  enum class holder { device, host_reads, host_writes };

  void release() const noexcept;

  mutable block_list blocks_;
  mutable std::atomic<holder> holder_ = holder::device;
  mutable std::shared_mutex mutex_;
};

}  // namespace copse::detail

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <shared_mutex>
#include <vector>

#include <copse/detail/argument.hpp>

#include "memory/block_list.hpp"

namespace copse::detail {

/// An index's memory, which starts with its header. Once the host has used it, it is SVM, and stays
/// mapped until the device needs it back, so that a run of single keys or edits costs one map.
class index_memory {
 public:
  explicit index_memory(const context& owner) : blocks_(owner) {}

  [[nodiscard]] const context& owner() const noexcept { return blocks_.owner(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return blocks_.bytes(); }
  [[nodiscard]] std::byte* start() const;
  [[nodiscard]] bool on_host() const noexcept { return holder_ != holder::device; }

  /// Whether the host can use it without a move into SVM.
  [[nodiscard]] bool has_address() const { return start() != nullptr; }

  /// For `replace`: it lies where this index has come to lie.
  [[nodiscard]] std::shared_ptr<allocation> allocate(std::size_t bytes) const;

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
  friend class index_image;
  enum class holder { device, host_reads, host_writes };

  void release() const noexcept;

  mutable block_list blocks_;
  mutable std::atomic<holder> holder_ = holder::device;
  mutable std::shared_mutex mutex_;
};

/// A whole index for the host to read, which moves nothing: its own memory if that is SVM, or else
/// a copy. Safe beside other const calls.
class index_image {
 public:
  explicit index_image(const index_memory& memory);

  template <class Header>
  [[nodiscard]] const Header* as() const {
    return static_cast<const Header*>(start_);
  }

 private:
  struct alignas(128) line {
    std::array<std::byte, 128> bytes;
  };

  std::shared_lock<std::shared_mutex> lock_;
  std::vector<line> copy_;
  const void* start_;
};

}  // namespace copse::detail

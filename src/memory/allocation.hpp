#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/sharing.hpp>

#include "memory/pool.hpp"

namespace copse::detail {

enum class placement {
  /// Plain device memory at first if SVM is dear, until something needs the address.
  by_use,
  svm,
  /// Plain memory that CUDA sees too.
  with_cuda,
};

/// One allocation, where it lies, and its map state. It is mapped exactly while guards exist: the
/// pieces that they touch, each for writing if one of its guards writes.
class allocation {
 public:
  /// The content is unspecified. The finer sharing levels are always SVM.
  allocation(const context& owner, std::size_t bytes, placement place,
             sharing level = sharing::coarse);
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  ~allocation();

  [[nodiscard]] const context& owner() const noexcept { return owner_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  /// The SVM address, which never changes; or null while the memory is plain.
  [[nodiscard]] std::byte* data() const noexcept { return address_; }
  /// For the memory that takes over from this one, so that a container moves only once.
  [[nodiscard]] placement place() const noexcept {
    return data() != nullptr ? placement::svm : placement::by_use;
  }
  /// Where the content lies now.
  [[nodiscard]] shared_block storage() const;
  [[nodiscard]] bool guarded() const;

  /// Gives the memory an address, unless it has one. Only enqueues, changes nothing if it throws,
  /// and is safe beside all that only reads the memory.
  void move_to_svm();

  /// Adds or removes a guard. Use `mapping`, which pairs the two.
  void open(access mode, std::size_t offset, std::size_t bytes, bool discard);
  void close(access mode, std::size_t offset, std::size_t bytes) noexcept;

  /// Call before enqueueing work on the memory. Throws `usage_error` if a guard forbids the work,
  /// or if `user` is another context.
  void lend(const context& user, access mode);

 private:
  struct piece {
    std::size_t end;
    std::size_t readers = 0;
    std::size_t writers = 0;
    bool mapped = false;
    bool writable = false;
  };
  using piece_map = std::map<std::size_t, piece>;  // By first byte.
  struct byte_range {
    std::size_t first;
    std::size_t end;
  };

  [[nodiscard]] byte_range range_to_map(std::size_t offset, std::size_t bytes) const;
  piece_map::iterator first_piece_in(byte_range range);
  void add_gaps(byte_range range);
  /// Maps and unmaps the pieces in the range to suit their guards, and drops those that have none.
  void settle(byte_range range, bool discard = false);
  void settle_piece(std::size_t first, piece& part, bool discard);
  void catch_up();

  context owner_;
  std::size_t bytes_;
  bool needs_maps_;
  bool maps_whole_;
  std::atomic<std::byte*> address_;

  mutable std::mutex mutex_;
  std::shared_ptr<block> block_;
  std::size_t readers_ = 0;
  std::size_t writers_ = 0;
  piece_map pieces_;
  /// A failure may have left any piece in a state that does not suit its guards.
  bool behind_ = false;
};

/// Throws `usage_error` unless both are the same context.
void require_same_context(const context& user, const context& owner);

/// Throws `no_device` if the device lacks the level.
void require_sharing(const context& device, sharing level);

}  // namespace copse::detail

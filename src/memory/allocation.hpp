#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>
#include <copse/sharing.hpp>

#include "memory/pool.hpp"

namespace copse::detail {

/// One SVM allocation and its map state. It is mapped exactly while guards exist: the union of
/// their ranges, in disjoint pieces, for writing if any of them writes.
class allocation {
 public:
  /// The content is unspecified.
  allocation(const context& owner, std::size_t bytes, sharing level = sharing::coarse);
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  ~allocation();

  [[nodiscard]] const context& owner() const noexcept { return owner_; }
  [[nodiscard]] std::byte* data() const noexcept { return static_cast<std::byte*>(block_.handle); }
  [[nodiscard]] std::size_t bytes() const noexcept { return block_.bytes; }

  /// Adds or removes a guard. Use `mapping`, which pairs the two.
  void open(access mode, std::size_t offset, std::size_t bytes, bool discard);
  void close(access mode) noexcept;

  /// Call before enqueueing work on the memory. Throws `usage_error` if a guard forbids the work,
  /// or if `user` is another context.
  void lend(const context& user, access mode);

 private:
  struct piece {
    std::size_t end;
    bool mapped;
    bool writable;
  };

  void add_gaps(std::size_t first, std::size_t end);
  void settle(bool discard = false);

  context owner_;
  block block_;

  std::mutex mutex_;
  std::size_t readers_ = 0;
  std::size_t writers_ = 0;
  std::map<std::size_t, piece> pieces_;  // By first byte.
};

/// Throws `usage_error` unless both are the same context.
void require_same_context(const context& user, const context& owner);

/// Throws `no_device` if the device lacks the level.
void require_sharing(const context& device, sharing level);

}  // namespace copse::detail

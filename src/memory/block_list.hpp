#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <copse/context.hpp>
#include <copse/detail/mapping.hpp>
#include <copse/sharing.hpp>

namespace copse::detail {

/// SVM allocations that point into each other, and so are mapped together and given to kernels
/// together. It grows by adding blocks, so nothing in it moves. Not thread-safe.
class block_list {
 public:
  explicit block_list(const context& owner, sharing level = sharing::coarse);

  [[nodiscard]] const context& owner() const noexcept { return owner_; }
  [[nodiscard]] std::span<const std::shared_ptr<allocation>> blocks() const { return blocks_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] bool contains(const void* object, std::size_t bytes) const;

  /// Opens every block to the host, also those added later, until as many calls of `close`.
  void open(access mode);
  void close(access mode) noexcept;

  /// Takes over a block that is already filled. The list must be closed.
  void adopt(std::shared_ptr<allocation> filled);

  /// Makes room for `count` more objects, each allocated by itself. The list must be open to write.
  void reserve(std::size_t count, std::size_t object_bytes);
  /// Zeroed memory. The list must be open to write.
  void* allocate(std::size_t bytes, std::size_t alignment);

 private:
  struct opening {
    std::size_t count = 0;
    std::vector<mapping> mappings;
  };

  opening& opened(access mode) { return openings_[mode == access::write ? 1 : 0]; }
  void grow(std::size_t least_bytes);

  context owner_;
  sharing level_;
  std::vector<std::shared_ptr<allocation>> blocks_;
  std::size_t bytes_ = 0;
  std::array<opening, 2> openings_;
  // The next free byte.
  std::size_t current_ = 0;
  std::size_t used_ = 0;
};

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <memory>

#include "index/dictionary/records.hpp"
#include "memory/allocation.hpp"

namespace copse::detail {

/// A dictionary's encoded records, by code. A copy shares their memory, and since they are only
/// added to, keeps showing those that it had.
class key_store {
 public:
  key_store(const context& device, const record_layout& layout);

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t bytes() const noexcept;
  [[nodiscard]] records all() const;
  /// The same, without offsets if the strings have one length, which spares a search a cache miss.
  [[nodiscard]] records searched() const;

  /// Makes room for so many records, but not for their strings.
  void reserve(std::size_t size);
  /// Adds those at `count` rows, at least one. If they have no offsets, it leaves them for the
  /// caller to write.
  void append(const records& batch, const region& rows, std::size_t count);
  /// With memory of its own, and no room to spare.
  [[nodiscard]] key_store clone() const;

 private:
  struct part {
    std::shared_ptr<allocation> memory;
    std::size_t used = 0;

    /// Moves to a block of `bytes`.
    void move(std::size_t bytes);
    /// Makes room for `bytes` more, and if it has to move for that, `spare` beyond them.
    void extend(std::size_t bytes, std::size_t spare);
  };

  std::size_t fixed_bytes_;
  std::uint32_t form_;
  std::size_t size_ = 0;
  part data_;
  /// Without memory, unless the records' lengths vary.
  part offsets_;
  /// Whether they have offsets, and yet one length so far.
  bool even_ = false;
};

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "column/shared_column.hpp"

namespace copse::detail {

/// Elements that kernels read from the position `first` on. The memory is null if there are none.
struct placed_elements {
  explicit placed_elements(const context& device) : memory(device) {}
  placed_elements(region whole, std::size_t element_bytes)
      : memory(std::move(whole)), bytes(element_bytes) {}
  /// Those on the device stay where they are. So may those on the host, if they are `alone` there:
  /// one kernel may not get two buffers over the same memory.
  placed_elements(const context& device, const std::optional<shared_column>& elements,
                  bool alone = false);

  /// It outlasts the memory, which may show it.
  std::shared_ptr<const void> owner;
  region memory;
  std::size_t first = 0;
  std::size_t bytes = 0;
};

inline constexpr std::size_t most_coded_rows = std::size_t{1} << 30;

/// The codes of at most so many rows, in the order in which the device tallies them best. Without
/// codes, all rows are of the one group. A code of `groups` or more is of none.
class coded_piece {
 public:
  /// `visits` is about how often the tallies will touch a group's memory for each row. Blocks if it
  /// has to look at the codes.
  coded_piece(placed_elements codes, std::size_t rows, std::size_t groups, std::size_t visits,
              std::size_t first_row = 0);

  /// What that order takes for each row, beside a copy of each column.
  static std::size_t scratch_per_row(std::size_t groups);

  /// A column's elements in the order of the codes.
  [[nodiscard]] placed_elements arranged(const placed_elements& elements) const;
  /// The same for the numbers of the rows; or none, if those count up from `first_row`.
  [[nodiscard]] placed_elements row_numbers() const;

  [[nodiscard]] const placed_elements& codes() const noexcept { return codes_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t groups() const noexcept { return groups_; }
  [[nodiscard]] std::size_t first_row() const noexcept { return first_row_; }
  /// The codes of a long run of rows differ only in so many of their lowest bits.
  [[nodiscard]] std::uint32_t block_bits() const noexcept { return block_bits_; }
  [[nodiscard]] bool is_dealt() const noexcept { return !sources_.null(); }
  /// Whether it is long, and most of its rows will go straight to tallies in global memory.
  [[nodiscard]] bool is_scattered() const noexcept { return is_scattered_; }

 private:
  void deal();
  [[nodiscard]] placed_elements followed(const region& elements, std::size_t first,
                                         std::size_t bytes) const;

  placed_elements codes_;
  std::size_t size_;
  std::size_t groups_;
  std::size_t first_row_;
  std::uint32_t block_bits_;
  bool is_scattered_ = false;
  /// As in kernels/algorithms/blocks.cl.
  region sources_;
  region targets_;
};

}  // namespace copse::detail

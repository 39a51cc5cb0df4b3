#pragma once

#include <cstddef>
#include <cstdint>

#include "column/device_column.hpp"
#include "runtime/context_state.hpp"

namespace copse::detail {

/// One side's codes, or null if they are all zero, and its times, which have 32 or 64 bits.
struct timed_codes {
  region codes;
  device_column times;
};

/// As LEG in kernels/table/timeline.h.
inline constexpr std::size_t leg_places = 64;

struct timeline_tuning {
  explicit timeline_tuning(const context_state& /*state*/) {}

  /// The columns of fewer rows fit a cache, in whatever order they are read.
  std::size_t least_toured_rows = std::size_t{1} << 21;
};

/// Rows in order of their code, then of their time, and then of their number. A row's *place* is
/// its position in that order. A code is below `groups`, or else `npos`, and those rows come last,
/// in no order. It may keep a share in the codes. Making one blocks.
class timeline {
 public:
  timeline(const timed_codes& side, std::size_t groups) : timeline(side, groups, 0) {}
  /// Without times. With `ignored_bits`, every row must have a code, and the order and the `starts`
  /// are those of blocks of codes that differ only in so many of their lowest bits.
  timeline(const region& codes, std::size_t size, std::size_t groups,
           std::uint32_t ignored_bits = 0);

  [[nodiscard]] const context& device() const noexcept { return rows_.owner(); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// The same, as kernels take it.
  [[nodiscard]] std::uint32_t count() const noexcept { return static_cast<std::uint32_t>(size_); }
  [[nodiscard]] std::size_t groups() const noexcept { return groups_; }
  /// Each place's row, or null if the rows are in order already.
  [[nodiscard]] const region& rows() const noexcept { return rows_; }
  /// Each place's code, or null if they are all zero.
  [[nodiscard]] const region& codes() const noexcept { return codes_; }
  /// Each place's time, as a 64-bit number: the word that kernels/copse/codec.h encodes it in.
  [[nodiscard]] const region& times() const noexcept { return times_; }
  /// Each code's first place, and then the number of rows that have a code, as `uint32`.
  [[nodiscard]] const region& starts() const noexcept { return starts_; }

  /// For `toured_place` in kernels/table/timeline.h, in a launch of `tour_items()`. May be null.
  [[nodiscard]] const region& tour() const noexcept { return tour_; }
  [[nodiscard]] std::size_t tour_items() const noexcept;
  /// The same for a kernel whose work-items take PLACES_PER_ITEM.
  [[nodiscard]] std::size_t sweep_items() const;

  /// Elements that are by row, in the order of the places. Only enqueues.
  [[nodiscard]] region arranged(const region& elements, std::size_t element_bytes) const;
  /// The other way, if there are `rows`.
  void restore(const region& by_place, std::size_t element_bytes, const region& by_row) const;
  /// Frees the codes and the times, for an owner that has done with them.
  void drop_keys() { codes_ = times_ = region(device()); }

 private:
  timeline(const timed_codes& side, std::size_t groups, std::uint32_t ignored_bits);

  void order(const timed_codes& side);
  /// A stable sort of the rows as they stand.
  void order_by_code();
  /// One sort of words that hold both the code and the time.
  void order_packed(const timed_codes& side, std::uint64_t least, std::uint32_t time_bits);
  void plan_tour();

  std::size_t size_;
  std::size_t groups_;
  std::uint32_t ignored_bits_;
  region rows_;
  region codes_;
  region times_;
  region starts_;
  region tour_;
};

}  // namespace copse::detail

#pragma once

#include <span>
#include <utility>
#include <vector>

#include "index/key_types.hpp"

namespace copse::detail {

/// As `key_types`, for an index of intervals. `bounds` are the low columns, and then the high ones.
class interval_types {
 public:
  interval_types(key_types ends, bool half_open) : ends_(std::move(ends)), half_open_(half_open) {}

  [[nodiscard]] const key_types& ends() const noexcept { return ends_; }
  [[nodiscard]] bool half_open() const noexcept { return half_open_; }

  /// A null end is a `usage_error`.
  [[nodiscard]] any_index build(std::span<const column> bounds) const;
  [[nodiscard]] column count_overlaps(const any_index& index, std::span<const column> bounds,
                                      destination wanted) const;
  [[nodiscard]] match_columns overlaps(const any_index& index,
                                       std::span<const column> bounds) const;
  [[nodiscard]] column innermost(const any_index& index, std::span<const column> points,
                                 destination wanted) const;

  /// These two are for bounds that only stand for the true ones, of which `reversed` flags those
  /// that hold nothing.
  [[nodiscard]] shared_column count_overlaps(const any_index& index, std::span<const column> bounds,
                                             const row_mask& reversed) const;
  [[nodiscard]] match_columns overlaps(const any_index& index, std::span<const column> bounds,
                                       const row_mask& reversed) const;

 private:
  /// Keys as in index/interval_index/between.hpp.
  struct between {
    shared_column first;
    shared_column last;
    row_mask meets_none;
  };

  /// A key that the intervals which reach these points hold or pass.
  [[nodiscard]] converted_key first_reached(std::span<const column> points) const;
  [[nodiscard]] between inwards(std::span<const column> bounds, const row_mask& reversed) const;
  /// Both bounds may lie between the same two keys, so only their own type can tell their order.
  [[nodiscard]] row_mask flag_reversed(std::span<const column> bounds) const;

  key_types ends_;
  bool half_open_;
};

}  // namespace copse::detail

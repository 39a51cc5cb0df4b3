#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <copse/overlap_join.hpp>

#include "table/interval_search.hpp"

namespace copse::detail {

/// The right side of joins of intervals, prepared once. It brings the left keys and ends to its own
/// codes and types. Probes are safe from many threads.
class overlap_index {
 public:
  overlap_index(const interval_columns& right, overlap_options options);

  [[nodiscard]] std::size_t size() const noexcept { return codes_.size; }
  [[nodiscard]] joined_rows pairs(const interval_columns& left, how kind,
                                  const wide_room& wide = {}) const;
  [[nodiscard]] shared_column counts(const interval_columns& left) const;
  [[nodiscard]] nearest_columns nearest(const interval_columns& left) const;

 private:
  [[nodiscard]] const context& device() const noexcept { return ends_[0].context(); }
  [[nodiscard]] std::size_t groups() const noexcept { return table_ ? table_->size() : 1; }
  /// The low and the high ends of the left side, and then those of the right.
  [[nodiscard]] std::vector<column> all_ends(const interval_columns& left) const;
  [[nodiscard]] shared_column codes_of(const interval_columns& left, const column& lows,
                                       const column& highs) const;
  [[nodiscard]] interval_queries queries_of(const interval_columns& left) const;

  bool half_open_;
  std::vector<column> ends_;
  std::unique_ptr<const key_table> table_;
  shared_column codes_;
  interval_search search_;
};

}  // namespace copse::detail

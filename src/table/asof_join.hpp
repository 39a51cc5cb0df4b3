#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include <copse/asof_join.hpp>
#include <copse/distance.hpp>

#include "table/asof_search.hpp"
#include "table/key_table.hpp"

namespace copse::detail {

/// The right side of as-of joins, prepared once. Times are numbers or times of any type, and a null
/// or a NaN among them matches nothing. Probes are safe from many threads.
class asof_index {
 public:
  /// Without columns in the key, all rows may match. It keeps a share in `times`, if those are on
  /// the device.
  asof_index(std::span<const column> key, const column& times, null_keys nulls);

  [[nodiscard]] std::size_t size() const noexcept { return times_.size(); }
  /// For each left row, a right row or `npos`.
  [[nodiscard]] shared_column probe(std::span<const column> key, const column& times,
                                    const asof_options<distance>& options) const;

 private:
  [[nodiscard]] timed_codes with_codes(const column& times) const;

  column times_;
  bool untyped_;
  std::unique_ptr<const key_table> table_;
  /// Nothing if they would all be zero.
  std::optional<shared_column> codes_;
  asof_search search_;
};

/// One probe.
shared_column asof_join_columns(std::span<const column> left_key, const column& left_times,
                                std::span<const column> right_key, const column& right_times,
                                const asof_options<distance>& options, null_keys nulls);

}  // namespace copse::detail

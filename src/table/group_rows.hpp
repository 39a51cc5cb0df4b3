#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include <copse/group_by.hpp>

#include "table/grouping.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

/// The answers that groups give for each of their rows, in input order and on the device. Every row
/// has a group. The rows are put in order of their groups on first use. Safe from many threads.
class group_rows {
 public:
  explicit group_rows(grouping groups) : groups_(std::move(groups)) {}

  /// A sum, a minimum or a maximum.
  [[nodiscard]] column running(const request& asked) const;
  [[nodiscard]] column earlier_counts() const;
  /// Those to fetch `values` from, with `npos` for none.
  [[nodiscard]] shared_column shifted_rows(const column& values, std::int64_t by) const;
  [[nodiscard]] column ranks(const column& values, rank_method method, order wanted) const;

 private:
  [[nodiscard]] const timeline& line() const;

  grouping groups_;
  mutable std::mutex ordering_;
  mutable std::optional<timeline> line_;
};

}  // namespace copse::detail

#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include <copse/group_by.hpp>

#include "table/grouping.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

/// The answers that groups give for each of their rows, in input order and on the device. Every row
/// has a group. The rows are put in order of their groups on first use. Safe from many threads.
class group_rows {
 public:
  explicit group_rows(grouping groups) : groups_(std::move(groups)) {}

  /// A sum, a minimum or a maximum; or the count of the earlier rows.
  [[nodiscard]] column running(const request& asked) const;
  /// Those to fetch `values` from, with `npos` for none.
  [[nodiscard]] shared_column shifted_rows(const column& values, std::int64_t by) const;
  [[nodiscard]] column ranks(const column& values, rank_method method, order wanted) const;

 private:
  [[nodiscard]] const timeline& in_blocks(std::uint32_t ignored_bits) const;

  grouping groups_;
  mutable std::mutex ordering_;
  mutable std::map<std::uint32_t, timeline> orders_;
};

}  // namespace copse::detail

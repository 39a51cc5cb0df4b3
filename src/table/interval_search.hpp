#pragma once

#include <cstddef>
#include <mutex>
#include <optional>

#include "table/join.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

/// One end of the left intervals, in the type of the right ends that it is compared with.
struct query_ends {
  device_column values;
  /// Whether a right end that equals it does not meet it.
  bool open;
};

struct interval_queries {
  /// As `interval_codes` gives them.
  region codes;
  query_ends lows;
  query_ends highs;
};

/// Which right intervals meet each query: see kernels/table/interval_search.cl. Both are `npos`
/// for a query that meets none.
struct meeting_bounds {
  shared_column ended;
  shared_column started;
};

struct nearest_columns {
  shared_column rows;
  column distances;
};

/// The right intervals in order of their low ends, and of their high ends. Safe from many threads.
class interval_search {
 public:
  /// Lists the intervals that meet a query.
  struct reach_tree {
    region words;
    region level_starts;
    /// For each rank, the first place with that rank or a higher one.
    region firsts;
  };

  /// The codes are those of `interval_codes`.
  interval_search(const region& codes, const column& lows, const column& highs, std::size_t groups,
                  bool half_open);

  [[nodiscard]] const timeline& by_low() const noexcept { return by_low_; }
  /// Built on first use, since counts need none.
  [[nodiscard]] const reach_tree& tree() const;

  [[nodiscard]] shared_column counts(const interval_queries& left) const;
  [[nodiscard]] meeting_bounds bounds(const interval_queries& left) const;
  /// All four ends have this type.
  [[nodiscard]] nearest_columns nearest(const interval_queries& left, const data_type& type) const;

 private:
  [[nodiscard]] shared_column ended(const interval_queries& left) const;
  /// Gives the counts if `started` is null, and else the other bound.
  [[nodiscard]] shared_column measure(const interval_queries& left, const region& started) const;

  std::size_t groups_;
  bool half_open_;
  timeline by_low_;
  timeline by_high_;
  mutable std::mutex building_;
  mutable std::optional<reach_tree> tree_;
};

}  // namespace copse::detail

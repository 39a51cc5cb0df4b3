#pragma once

#include <cstdint>

#include "runtime/context_state.hpp"
#include "table/interval_search.hpp"

namespace copse::detail {

struct overlap_tuning {
  explicit overlap_tuning(const context_state& state)
      : piece_pairs(state.device().kind == device_kind::cpu ? 4096 : 64),
        most_walked_pairs(4 * piece_pairs) {}

  /// A query with many partners is cut into pieces of about so many. On a GPU, a longer piece keeps
  /// its work-group waiting. On a CPU, pieces only have to spread the work over the cores.
  std::uint32_t piece_pairs;
  /// One work-item lists up to so many, since cutting walks them twice.
  std::uint32_t most_walked_pairs;
};

/// What `overlap_join` gives.
joined_rows overlapping_pairs(const interval_search& right, const interval_queries& left, how kind,
                              const wide_room& wide);

}  // namespace copse::detail

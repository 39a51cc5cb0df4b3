#pragma once

#include <cstddef>

#include "runtime/tuning.hpp"

namespace copse::detail {

/// Which path a large batch takes.
struct search_tuning {
  explicit search_tuning(const context_state& state)
      : group_queries(state.device().kind != device_kind::cpu) {}

  /// Whether fitted kernels may keep the start of the index in local memory.
  bool resident_search = true;

  /// Whether large batches are grouped, so that neighbours search the same part of an index.
  /// Set on all but CPUs, where the extra passes cost more than they save.
  bool group_queries;
  /// Most searches of a smaller index hit a GPU's cache without grouping. Trees, which a search
  /// reads in many places, are grouped from a fraction of this.
  std::size_t group_min_index_bytes = std::size_t{96} << 20;
  /// What a GPU's cache holds of an index while a batch streams through it.
  std::size_t cache_bytes = std::size_t{30} << 20;
  /// A smaller batch does not pay for three more launches.
  std::size_t group_min_queries = std::size_t{1} << 22;
  /// Queries grouped at a time. This bounds the scratch memory.
  std::size_t group_max_queries = std::size_t{1} << 27;
};

}  // namespace copse::detail

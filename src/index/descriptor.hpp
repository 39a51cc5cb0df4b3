#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include <copse/detail/any_index.hpp>

#include "algorithms/sort.hpp"

namespace copse::detail {

struct large_batch;

/// Each level has the queries of those before it.
enum class query_level {
  /// `find` and `contains`.
  exact,
  /// `floor`, `ceiling` and ranges. The layout has `rank` and `entry`.
  ordered,
  /// `lower_bound`, `upper_bound` and `count`.
  ranked,
};

/// How a large batch is grouped. A search that reads one or two places needs its part of the index
/// in the second-level cache. One that walks a tree gains as long as more levels fit the first.
struct locality {
  /// Grouping pays from this many hundredths of `group_min_index_bytes` on: with 32-bit keys, and
  /// with wider ones.
  std::size_t narrow_percent;
  std::size_t wide_percent;
  /// The part of the index that one group should read.
  std::size_t group_bytes;
  /// The mean length below which the ends of the runs cost more than smaller parts gain.
  std::size_t least_run = 1;
};

/// All that the plumbing knows of a container. Its own source defines one, and its face names it.
struct index_descriptor {
  /// As in its layout's header, `copse/<name>.h`, and in its types in kernels.
  std::string_view name;
  /// Takes entries in any order.
  std::unique_ptr<index_core> (*build)(const index_descriptor& kind, key_type type,
                                       word_entries entries);
  query_level queries;
  bool editable;
  locality grouping;
  /// The kernel, in a file of that name, with which a CPU overlaps its searches; or none.
  std::string_view cpu_search{};
  /// A quicker way to answer some large batches; it gives nothing for the others. Null if none.
  std::optional<event> (*search_large)(const large_batch& batch) = nullptr;
};

}  // namespace copse::detail

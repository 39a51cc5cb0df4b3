#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <copse/detail/any_index.hpp>

#include "algorithms/sort.hpp"

namespace copse::detail {

struct large_batch;

/// A bit for each `query`. With `count_range` go ranges, and the layout has `rank` and `entry`.
using query_set = std::uint32_t;

constexpr query_set set_of(std::same_as<query> auto... asked) {
  return ((1U << static_cast<std::uint32_t>(asked)) | ...);
}

inline constexpr query_set exact_queries = set_of(query::find, query::contains);
inline constexpr query_set ordered_queries =
    exact_queries | set_of(query::floor, query::ceiling, query::count_range);
inline constexpr query_set ranked_queries =
    ordered_queries | set_of(query::lower_bound, query::upper_bound, query::count);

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
  /// Takes entries in any order. Null if it is not made of keys and rows.
  std::unique_ptr<index_core> (*build)(const index_descriptor& kind, key_type type,
                                       word_entries entries);
  query_set queries;
  bool editable;
  /// The kernels that build it, if they are to share a program with its plain search.
  std::string_view builder{};
  locality grouping;
  /// The kernel, in a file of that name, with which a CPU overlaps its searches; or none.
  std::string_view cpu_search{};
  /// A quicker way to answer some large batches; it gives nothing for the others. Null if none.
  std::optional<event> (*search_large)(const large_batch& batch) = nullptr;

  [[nodiscard]] constexpr bool answers(query asked) const {
    return asked <= query::count_range && (queries & set_of(asked)) != 0;
  }
};

}  // namespace copse::detail

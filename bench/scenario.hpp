#pragma once

#include <cstddef>
#include <string>
#include <tuple>

namespace bench {

/// A search with queries and answers on the device, or in host memory; a build; an edit.
enum class family { device, host, build, edit };

enum class contender {
  gather,
  thrust,
  sorted_index,
  compact,
  btree,
  hash_table,
  bst,
  pointer_bst,
  std_lower_bound,
  batched_search,
  std_map,
  std_unordered_map,
  boost_unordered,
  std_sort
};

enum class operation { lower_bound, find, floor, read, from_shuffled, insert, insert_find };

enum class width { u32, u64, u128 };

enum class distribution {
  uniform,
  lognormal,
  clusters,        ///< 1,024 tight clusters.
  small_clusters,  ///< Tight clusters of about 256 keys.
  repeated,        ///< Each value about 256 times. All other distributions have distinct keys.
  geoip,           ///< The first address of each range in the IP table.
  sequential,
  multiples  ///< Of the largest power of two that leaves room for all keys.
};

enum class variant {
  plain,        ///< Keys given in order; queries are keys drawn at random.
  direct,       ///< Without the grouping of large batches.
  kernel,       ///< From a user's kernel.
  half_misses,  ///< Every query is absent with a chance of one half.
  misses,       ///< No query is present.
  sorted,       ///< Queries in order.
  one_core,     ///< A CPU peer on one core, not on all.
  shuffled,     ///< Keys given in random order, so that rows are stored.
  churned,      ///< After every key has been replaced four times.
  x10           ///< Ten times as many keys.
};

/// One benchmark.
struct scenario {
  bench::family family = family::device;
  contender who = contender::sorted_index;
  operation what = operation::lower_bound;
  bench::width width = width::u32;
  distribution keys = distribution::uniform;
  unsigned log2_keys = 0;
  bench::variant variant = variant::plain;
  /// Queries in a call, or 0 for the run's usual number.
  std::size_t batch = 0;

  friend bool operator==(const scenario&, const scenario&) = default;
};

/// `family/contender/operation/width/distribution/log2_keys[/variant][/batch_N]`.
std::string name_of(const scenario& task);
std::string name_of(contender who);

/// Not for the IP table, whose `log2_keys` is rounded down.
std::size_t key_count(const scenario& task);

/// Equal for benchmarks that can share a container. In its order, those that share keys are
/// neighbours too.
inline auto container_of(const scenario& task) {
  return std::tuple(task.width, task.keys, key_count(task), task.who,
                    task.variant == variant::shuffled, task.variant == variant::churned);
}

}  // namespace bench

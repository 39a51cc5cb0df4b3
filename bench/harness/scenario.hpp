#pragma once

#include <cstddef>
#include <string>
#include <tuple>

namespace bench {

enum class family {
  device,  ///< A search with queries and answers on the device.
  host,    ///< A search with them in host memory.
  build,
  edit,
  job,     ///< A build from shuffled keys and one search, with all their allocations.
  sort,    ///< Of shuffled keys with rows, on the device.
  move,    ///< A call whose time goes into allocating and copying.
  memory,  ///< The host memory that a container takes.
  column,  ///< A dictionary or an algorithm, on columns on the device.
  join     ///< Of such columns, or of queries with built intervals.
};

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
  absl_flat_hash_map,
  radix_sort,
  cub,
  array,
  dictionary,
  algorithm,
  interval_index
};

enum class operation {
  lower_bound,
  find,
  floor,
  read,
  from_shuffled,
  insert,
  insert_find,
  with_rows,
  from_host,
  to_vector,
  find_all,
  hold,
  group_sum,
  argsort,
  where,
  prefix_sums,
  reduce,
  inner_join,
  asof_join,
  count_overlaps,
  innermost,
  overlaps
};

enum class width { u32, u64, u128, u8, f64, text };

enum class distribution {
  uniform,
  lognormal,
  clusters,        ///< 1,024 tight clusters.
  small_clusters,  ///< Tight clusters of about 256 keys.
  repeated,        ///< Each value about 256 times. All other distributions have distinct keys.
  geoip,           ///< The first address of each range in the IP table.
  sequential,
  multiples,  ///< Of the largest power of two that leaves room for all keys.
  pareto,     ///< Times whose gaps have a heavy tail. Needs 64 bits.
  urls        ///< Strings with a common start of 30 bytes. Uniform ones have 19 bytes in all.
};

enum class variant {
  plain,        ///< Keys given in order; queries are keys drawn at random.
  direct,       ///< One query for each work-item: no grouping, and no index in local memory.
  kernel,       ///< From a user's kernel.
  half_misses,  ///< Every query is absent with a chance of one half.
  misses,       ///< No query is present.
  sorted,       ///< Queries in order.
  one_core,     ///< A CPU peer on one core, not on all.
  shuffled,     ///< Keys given in random order, so that rows are stored.
  churned,      ///< After every key has been replaced four times.
  x10,          ///< Ten times as many keys.
  ungrouped,    ///< Only without the grouping of large batches.
  returned,     ///< The answers come in a new `std::vector`.
  overlapped,   ///< A peer's copies go through pinned pieces, on all cores and many streams.
  pinned,       ///< A peer's queries and answers lie in pinned memory to begin with.
  arrays,       ///< A job whose input and output are on the device.
  vectors,      ///< A job from and to `std::vector`.
  first,        ///< The first call in a new context, with the disk cache warm.
  first_arrays,
  first_vectors,
  four_partners,  ///< Each right key of a join comes four times.
  covered         ///< One interval covers all the others.
};

/// One benchmark.
struct scenario {
  bench::family family = family::device;
  contender who = contender::sorted_index;
  operation what = operation::lower_bound;
  bench::width width = width::u32;
  distribution keys = distribution::uniform;
  /// The number of keys in the name. `key_count` has the true one.
  std::size_t size = 0;
  bench::variant variant = variant::plain;
  /// Queries in a call, or 0 for the run's usual number. For `find_all`, the matches; for a
  /// dictionary, the rows, which are drawn from `size` keys; for a join, the left rows.
  std::size_t batch = 0;

  friend bool operator==(const scenario&, const scenario&) = default;
};

/// `family/contender/operation/width/distribution/size[/variant][/batch_N]`. A size that is a
/// power of two is written as its exponent, and any other like `3e6`.
std::string name_of(const scenario& task);
std::string name_of(contender who);

/// Not for the IP table, whose `size` is rounded down.
std::size_t key_count(const scenario& task);

/// Whether `batch` is all the queries there are, and not a part of the run's usual number.
inline bool has_own_queries(const scenario& task) {
  return task.batch != 0 && task.family != family::host;
}

/// Equal for benchmarks that can share a container. In its order, those that share keys are
/// neighbours too.
inline auto container_of(const scenario& task) {
  return std::tuple(task.width, task.keys, key_count(task), task.who,
                    task.variant == variant::shuffled, task.variant == variant::churned);
}

}  // namespace bench

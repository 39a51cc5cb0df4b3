#include "harness/plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace bench {
namespace {

using entrant = std::pair<contender, operation>;

constexpr entrant ranks(contender who) { return {who, operation::lower_bound}; }
constexpr entrant finds(contender who) { return {who, operation::find}; }
constexpr entrant builds(contender who) { return {who, operation::from_shuffled}; }
constexpr entrant sorts(contender who) { return {who, operation::with_rows}; }
constexpr entrant holds(contender who) { return {who, operation::hold}; }

/// Every combination of these values.
struct sweep {
  bench::family family = family::device;
  std::vector<entrant> entrants;
  std::vector<width> widths{width::u32};
  std::vector<distribution> keys{distribution::uniform};
  /// Powers of two, by their exponents. One that the device has no room for is left out.
  std::vector<unsigned> sizes{};
  /// Exact numbers of keys. One that the device has no room for is cut down.
  std::vector<std::size_t> counts{};
  std::vector<variant> variants{variant::plain};
  std::vector<std::size_t> batches{0};
};

const entrant gather_reads{contender::gather, operation::read};
const entrant sorted_floors{contender::sorted_index, operation::floor};
const entrant hash_inserts{contender::hash_table, operation::insert};
const entrant btree_edits{contender::btree, operation::insert_find};
const entrant sorted_matches{contender::sorted_index, operation::find_all};
const entrant array_uploads{contender::array, operation::from_host};
const entrant array_downloads{contender::array, operation::to_vector};

constexpr std::size_t million = 1'000'000;

/// Builds from `count` keys, each followed by one batch of `queries`.
std::vector<sweep> job_sweeps(std::size_t count, std::size_t queries) {
  const sweep ours{.family = family::job,
                   .entrants = {finds(contender::sorted_index), finds(contender::hash_table)},
                   .widths = {width::u64},
                   .counts = {count},
                   .variants = {variant::arrays, variant::vectors, variant::first_arrays,
                                variant::first_vectors},
                   .batches = {queries}};
  sweep peer = ours;
  peer.entrants = {finds(contender::thrust)};
  peer.variants = {variant::arrays, variant::vectors};
  return {peer, ours};
}

/// Containers of `count` keys, and `matches` rows from an index of a tenth as many entries.
std::vector<sweep> move_sweeps(std::size_t count, std::size_t matches) {
  using enum contender;
  return {
      {.family = family::move,
       .entrants = {array_uploads},
       .widths = {width::u64},
       .counts = {count},
       .variants = {variant::plain, variant::first}},
      {.family = family::move,
       .entrants = {array_downloads},
       .widths = {width::u64},
       .counts = {count}},
      {.family = family::memory,
       .entrants = {holds(array), holds(sorted_index), holds(compact), holds(btree),
                    holds(hash_table)},
       .widths = {width::u64},
       .counts = {count}},
      {.family = family::move,
       .entrants = {sorted_matches},
       .widths = {width::u64},
       .keys = {distribution::uniform, distribution::repeated},
       .counts = {matches / 10},
       .variants = {variant::first},
       .batches = {matches}},
  };
}

/// Columns of up to `rows`.
std::vector<sweep> column_sweeps(std::size_t rows, bool on_cpu) {
  using enum contender;
  using enum operation;
  const std::vector<entrant> numbering =
      on_cpu ? std::vector<entrant>{{dictionary, insert}, {boost_unordered, insert}}
             : std::vector<entrant>{{dictionary, insert}};
  return {
      {.family = family::column,
       .entrants = numbering,
       .widths = {width::u64},
       .counts = {1000, rows / 10, rows},
       .batches = {rows}},
      {.family = family::column,
       .entrants = {{dictionary, group_sum}, {thrust, group_sum}},
       .widths = {width::u64},
       .counts = {1000, rows / 10},
       .batches = {rows}},
      {.family = family::column,
       .entrants = numbering,
       .widths = {width::text},
       .counts = {rows / 100 * 3},
       .batches = {rows / 10 * 3}},
      {.family = family::column,
       .entrants = {{dictionary, find}},
       .widths = {width::text},
       .keys = {distribution::uniform, distribution::urls},
       .counts = {rows / 100 * 3},
       .batches = {rows / 10 * 3}},
      {.family = family::column,
       .entrants = {{algorithm, argsort}},
       .widths = {width::text},
       .keys = {distribution::uniform, distribution::urls},
       .counts = {rows / 10}},
      {.family = family::column,
       .entrants = {{algorithm, where}, {cub, where}},
       .widths = {width::u8, width::u32},
       .counts = {rows}},
      {.family = family::column,
       .entrants =
           {{algorithm, prefix_sums}, {cub, prefix_sums}, {algorithm, reduce}, {cub, reduce}},
       .widths = {width::u32, width::u64, width::f64},
       .counts = {rows}},
  };
}

/// With up to `pairs` in a result.
std::vector<sweep> join_sweeps(std::size_t pairs) {
  using enum contender;
  using enum operation;
  const std::vector<entrant> joiners{{algorithm, inner_join}, {thrust, inner_join}};
  const std::size_t right = pairs / 10;
  return {
      {.family = family::join,
       .entrants = joiners,
       .widths = {width::u64},
       .counts = {right},
       .batches = {pairs}},
      {.family = family::join,
       .entrants = joiners,
       .widths = {width::u64},
       .counts = {right},
       .variants = {variant::four_partners},
       .batches = {pairs / 4}},
      {.family = family::join,
       .entrants = {{algorithm, asof_join}},
       .widths = {width::u64},
       .counts = {right},
       .batches = {3 * right}},
      {.family = family::join,
       .entrants = {{interval_index, count_overlaps}, {interval_index, innermost}},
       .counts = {right},
       .variants = {variant::plain, variant::covered},
       .batches = {pairs}},
      {.family = family::join,
       .entrants = {{interval_index, overlaps}},
       .counts = {right},
       .variants = {variant::plain, variant::covered},
       .batches = {pairs / 10}},
  };
}

/// What only a CPU device can be compared with on equal terms.
std::vector<sweep> cpu_sweeps(const std::vector<unsigned>& tree_sizes) {
  using enum contender;
  return {
      {.family = family::host,
       .entrants = {finds(btree), finds(bst), ranks(std_lower_bound)},
       .sizes = tree_sizes},
      {.family = family::build,
       .entrants = {builds(hash_table), builds(boost_unordered), builds(absl_flat_hash_map)},
       .widths = {width::u64},
       .counts = {4 * million}},
  };
}

/// A little of every kind of benchmark.
std::vector<sweep> quick_sweeps(bool on_cpu) {
  using enum contender;
  using enum distribution;
  using enum variant;
  const std::vector<unsigned> sizes = on_cpu ? std::vector{20U, 24U} : std::vector{20U, 24U, 28U};
  const unsigned large = on_cpu ? 22 : 26;
  return {
      {.entrants = {gather_reads, ranks(thrust), ranks(sorted_index), ranks(compact), finds(btree),
                    finds(hash_table), finds(bst), finds(pointer_bst)},
       .sizes = sizes},
      {.entrants = {ranks(thrust), ranks(sorted_index), ranks(compact)},
       .keys = {lognormal, clusters, small_clusters, repeated, geoip},
       .sizes = {24}},
      {.entrants = {ranks(thrust), ranks(sorted_index)},
       .widths = {width::u64, width::u128},
       .sizes = {24}},
      {.entrants = {ranks(thrust), ranks(sorted_index)},
       .sizes = {24},
       .variants = {half_misses, misses, sorted}},
      {.entrants = {finds(sorted_index), sorted_floors}, .sizes = {24}, .variants = {shuffled}},
      {.entrants = {finds(hash_table)}, .sizes = {24}, .variants = {misses, direct, kernel}},
      {.entrants = {finds(hash_table)}, .sizes = {20}, .variants = {churned}},
      {.entrants = {finds(bst)}, .sizes = {20}, .variants = {ungrouped}},
      {.entrants = {ranks(thrust), ranks(sorted_index)},
       .widths = {width::u64},
       .keys = {pareto},
       .counts = {3 * million}},
      {.family = family::host,
       .entrants = {ranks(thrust)},
       .sizes = {24},
       .variants = {returned, overlapped, pinned}},
      {.family = family::host,
       .entrants = {finds(sorted_index)},
       .sizes = {24},
       .variants = {returned}},
      {.family = family::host,
       .entrants = {ranks(thrust), ranks(sorted_index), ranks(batched_search)},
       .sizes = {24},
       .batches = {0, 1000}},
      {.family = family::host,
       .entrants = {ranks(sorted_index), ranks(std_lower_bound), ranks(batched_search)},
       .keys = {uniform, clusters},
       .sizes = {24}},
      {.family = family::host,
       .entrants = {finds(hash_table), finds(bst), finds(std_map), finds(std_unordered_map),
                    finds(boost_unordered)},
       .sizes = {20}},
      {.family = family::build,
       .entrants = {builds(sorted_index), builds(thrust)},
       .sizes = {large}},
      {.family = family::edit, .entrants = {hash_inserts}, .sizes = {large + 1}},
      {.family = family::edit,
       .entrants = {hash_inserts},
       .widths = {width::u64},
       .keys = {repeated},
       .sizes = {24}},
      {.family = family::edit, .entrants = {btree_edits}, .sizes = {large}},
      {.family = family::sort,
       .entrants = {sorts(cub), sorts(radix_sort)},
       .widths = {width::u64},
       .keys = {uniform, repeated},
       .counts = {million}},
  };
}

std::vector<sweep> full_sweeps() {
  using enum contender;
  using enum distribution;
  using enum variant;
  const std::vector<unsigned> main_sizes{20, 24, 28};
  const std::vector<unsigned> all_sizes{10, 16, 20, 24, 28};
  const std::vector ordered{ranks(thrust), ranks(sorted_index), ranks(compact)};
  const std::vector rivals{ranks(thrust), ranks(sorted_index)};
  const std::vector containers{finds(sorted_index), finds(btree), finds(hash_table), finds(bst)};
  const std::vector from_host{ranks(thrust), ranks(sorted_index), ranks(batched_search)};
  const std::vector builders{builds(sorted_index), builds(compact), builds(btree),
                             builds(hash_table),   builds(bst),     builds(thrust)};
  return {
      {.entrants = {gather_reads, ranks(thrust), ranks(sorted_index), ranks(compact), finds(btree),
                    finds(hash_table), finds(bst), finds(pointer_bst)},
       .sizes = {10, 12, 14, 16, 18, 20, 22, 24, 26, 28}},
      {.entrants = ordered,
       .keys = {lognormal, clusters, small_clusters, repeated, geoip},
       .sizes = all_sizes},
      {.entrants = rivals,
       .widths = {width::u64},
       .keys = {uniform, lognormal, clusters, small_clusters},
       .sizes = main_sizes},
      {.entrants = ordered,
       .widths = {width::u64, width::u128},
       .keys = {uniform, clusters},
       .sizes = {10, 16, 20, 24}},
      {.entrants = rivals, .widths = {width::u64}, .keys = {repeated}, .sizes = {24}},
      {.entrants = rivals, .widths = {width::u64}, .keys = {pareto}, .counts = {3 * million}},
      {.entrants = rivals, .widths = {width::u128}, .sizes = {28}},
      {.entrants = {finds(btree), finds(hash_table), finds(bst)},
       .widths = {width::u64, width::u128},
       .sizes = {24}},

      {.entrants = rivals, .sizes = all_sizes, .variants = {half_misses, misses, sorted}},
      {.entrants = rivals,
       .keys = {clusters, small_clusters, geoip},
       .sizes = {24},
       .variants = {misses, sorted}},
      {.entrants = {finds(sorted_index), sorted_floors},
       .sizes = main_sizes,
       .variants = {plain, shuffled}},
      {.entrants = containers, .sizes = main_sizes, .variants = {direct, kernel}},
      {.entrants = {ranks(sorted_index), ranks(compact)}, .sizes = {24, 28}, .variants = {direct}},
      {.entrants = {finds(bst)},
       .sizes = {10, 12, 14, 16, 18, 20, 22, 24},
       .variants = {ungrouped, direct}},

      {.entrants = {gather_reads, finds(hash_table)}, .counts = {3 * million}},
      {.entrants = {finds(hash_table)}, .widths = {width::u64}, .counts = {200 * million}},
      {.entrants = {finds(hash_table)}, .sizes = main_sizes, .variants = {half_misses, misses}},
      {.entrants = {finds(hash_table)}, .sizes = {24}, .variants = {churned}},
      {.entrants = {finds(hash_table), finds(btree)},
       .keys = {clusters, sequential, multiples},
       .sizes = {24}},

      {.family = family::host,
       .entrants = {ranks(thrust), ranks(sorted_index), ranks(std_lower_bound),
                    ranks(batched_search)},
       .keys = {uniform, clusters, small_clusters},
       .sizes = {16, 24}},
      {.family = family::host,
       .entrants = {finds(btree), finds(hash_table), finds(bst), finds(std_map),
                    finds(std_unordered_map), finds(boost_unordered)},
       .sizes = {24}},
      {.family = family::host,
       .entrants = {ranks(std_lower_bound), ranks(batched_search), finds(std_map)},
       .sizes = {24},
       .variants = {one_core}},
      {.family = family::host,
       .entrants = {ranks(thrust)},
       .sizes = {24},
       .variants = {returned, overlapped, pinned}},
      {.family = family::host,
       .entrants = {finds(sorted_index), finds(hash_table)},
       .sizes = {24},
       .variants = {returned}},
      {.family = family::host,
       .entrants = from_host,
       .sizes = {24},
       .batches = {1000, 3000, 10'000, 30'000, 100'000, 300'000, 1'000'000, 10'000'000}},
      {.family = family::host,
       .entrants = {ranks(batched_search)},
       .sizes = {24},
       .variants = {one_core},
       .batches = {1000, 3000, 10'000, 30'000, 100'000}},

      {.family = family::build, .entrants = builders, .sizes = {20}, .variants = {plain, x10}},
      {.family = family::build, .entrants = {builds(sorted_index), builds(thrust)}, .sizes = {26}},
      {.family = family::edit,
       .entrants = {hash_inserts},
       .widths = {width::u32, width::u64},
       .keys = {uniform, repeated},
       .sizes = {27}},
      {.family = family::edit, .entrants = {hash_inserts}, .widths = {width::u128}, .sizes = {27}},
      {.family = family::edit, .entrants = {btree_edits}, .sizes = {20, 26}},
      {.family = family::sort,
       .entrants = {sorts(cub), sorts(radix_sort)},
       .widths = {width::u32, width::u64},
       .keys = {uniform, lognormal, repeated},
       .counts = {10 * million, 100 * million}},
  };
}

std::vector<sweep> sweeps_for(bool on_cpu, bool quick) {
  std::vector<sweep> sweeps = quick ? quick_sweeps(on_cpu) : full_sweeps();
  const auto add = [&](const std::vector<sweep>& more) {
    sweeps.insert(sweeps.end(), more.begin(), more.end());
  };
  add(job_sweeps(million, 10 * million));
  if (quick) {
    add(move_sweeps(million, 10 * million));
  } else {
    add(job_sweeps(10 * million, 100 * million));
    add(job_sweeps(100 * million, 100 * million));
    add(move_sweeps((std::size_t{1} << 30) / sizeof(std::uint64_t), 100 * million));
  }
  const std::size_t rows = (quick ? 1 : on_cpu ? 10 : 100) * million;
  add(column_sweeps(rows, on_cpu));
  add(join_sweeps(rows));
  if (on_cpu) {
    add(cpu_sweeps(quick ? std::vector{20U} : std::vector{20U, 24U}));
  }
  return sweeps;
}

std::vector<scenario> expand(const sweep& values) {
  std::vector<scenario> tasks;
  for (const entrant& entry : values.entrants) {
    tasks.push_back({values.family, entry.first, entry.second});
  }
  const auto vary = [&](auto field, const auto& choices) {
    for (scenario task : std::exchange(tasks, {})) {
      for (const auto choice : choices) {
        task.*field = choice;
        tasks.push_back(task);
      }
    }
  };
  vary(&scenario::width, values.widths);
  vary(&scenario::keys, values.keys);
  std::vector<std::size_t> sizes = values.counts;
  for (const unsigned exponent : values.sizes) {
    sizes.push_back(std::size_t{1} << exponent);
  }
  vary(&scenario::size, sizes);
  vary(&scenario::variant, values.variants);
  vary(&scenario::batch, values.batches);
  return tasks;
}

bool fits(const scenario& task, const copse::device_info& device) {
  constexpr std::array<std::uint64_t, 6> bytes_by_width{4, 8, 16, 1, 8, 64};
  const std::uint64_t key_bytes = bytes_by_width.at(static_cast<std::size_t>(task.width));
  const std::uint64_t entry_bytes = key_count(task) * (key_bytes + 4);
  // A container takes up to three times its entries, and about as much again while it is built.
  return 3 * entry_bytes <= device.max_allocation && 8 * entry_bytes <= device.memory;
}

bool can_run(const scenario& task, const copse::device_info& device, const plan_options& options) {
  // These take seconds to link at 2^24 keys.
  const bool slow = task.who == contender::bst || task.who == contender::pointer_bst;
  const bool needs_cuda = task.who == contender::thrust || task.who == contender::cub;
  return fits(task, device) && !(slow && task.size > std::size_t{1} << 24) &&
         task.batch <= options.queries && (!needs_cuda || options.thrust) &&
         (task.who != contender::absl_flat_hash_map || has_abseil) &&
         (task.keys != distribution::geoip || options.ip_keys != 0);
}

}  // namespace

std::vector<scenario> make_plan(const copse::device_info& device, const plan_options& options) {
  std::vector<scenario> plan;
  for (const sweep& values : sweeps_for(device.kind == copse::device_kind::cpu, options.quick)) {
    for (scenario task : expand(values)) {
      task.size = task.keys == distribution::geoip
                      ? std::bit_floor(options.ip_keys)
                      : std::min(task.size, std::size_t{1} << options.max_log2_keys);
      while (!values.counts.empty() && task.size > 1 && !fits(task, device)) {
        task.size = std::bit_floor(task.size - 1);
      }
      if (has_own_queries(task)) {
        task.batch = std::min(task.batch, options.queries);
      }
      if (can_run(task, device, options) &&
          std::find(plan.begin(), plan.end(), task) == plan.end()) {
        plan.push_back(task);
      }
    }
  }
  std::stable_sort(plan.begin(), plan.end(), [](const scenario& a, const scenario& b) {
    return container_of(a) < container_of(b);
  });
  return plan;
}

}  // namespace bench

#include "plan.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace bench {
namespace {

using entrant = std::pair<contender, operation>;

constexpr entrant ranks(contender who) { return {who, operation::lower_bound}; }
constexpr entrant finds(contender who) { return {who, operation::find}; }
constexpr entrant builds(contender who) { return {who, operation::from_shuffled}; }

/// Every combination of these values.
struct sweep {
  bench::family family = family::device;
  std::vector<entrant> entrants;
  std::vector<width> widths{width::u32};
  std::vector<distribution> keys{distribution::uniform};
  std::vector<unsigned> sizes;
  std::vector<variant> variants{variant::plain};
  std::vector<std::size_t> batches{0};
};

const entrant gather_reads{contender::gather, operation::read};
const entrant sorted_floors{contender::sorted_index, operation::floor};
const entrant hash_inserts{contender::hash_table, operation::insert};
const entrant btree_edits{contender::btree, operation::insert_find};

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
       .entrants = {builds(sorted_index), builds(std_sort)},
       .sizes = {large}},
      {.family = family::edit, .entrants = {hash_inserts}, .sizes = {large + 1}},
      {.family = family::edit, .entrants = {btree_edits}, .sizes = {large}},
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
                             builds(hash_table),   builds(bst),     builds(std_sort)};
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
       .entrants = from_host,
       .sizes = {24},
       .batches = {1000, 3000, 10'000, 30'000, 100'000, 300'000, 1'000'000, 10'000'000}},
      {.family = family::host,
       .entrants = {ranks(batched_search)},
       .sizes = {24},
       .variants = {one_core},
       .batches = {1000, 3000, 10'000, 30'000, 100'000}},

      {.family = family::build, .entrants = builders, .sizes = {20}, .variants = {plain, x10}},
      {.family = family::build,
       .entrants = {builds(sorted_index), builds(std_sort)},
       .sizes = {26}},
      {.family = family::edit, .entrants = {hash_inserts}, .sizes = {27}},
      {.family = family::edit, .entrants = {btree_edits}, .sizes = {20, 26}},
  };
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
  vary(&scenario::log2_keys, values.sizes);
  vary(&scenario::variant, values.variants);
  vary(&scenario::batch, values.batches);
  return tasks;
}

bool can_run(const scenario& task, const copse::device_info& device, const plan_options& options) {
  // These take seconds to link at 2^24 keys.
  const bool slow = task.who == contender::bst || task.who == contender::pointer_bst;
  const std::uint64_t key_bytes = std::uint64_t{4} << static_cast<unsigned>(task.width);
  const std::uint64_t entry_bytes = key_count(task) * (key_bytes + 4);
  // A container takes up to three times its entries, and about as much again while it is built.
  const bool fits = 3 * entry_bytes <= device.max_allocation && 8 * entry_bytes <= device.memory;
  return fits && !(slow && task.log2_keys > 24) && task.batch <= options.queries &&
         (task.who != contender::thrust || options.thrust) &&
         (task.keys != distribution::geoip || options.ip_keys != 0);
}

}  // namespace

std::vector<scenario> make_plan(const copse::device_info& device, const plan_options& options) {
  std::vector<scenario> plan;
  for (const sweep& values :
       options.quick ? quick_sweeps(device.kind == copse::device_kind::cpu) : full_sweeps()) {
    for (scenario task : expand(values)) {
      task.log2_keys = task.keys == distribution::geoip
                           ? static_cast<unsigned>(std::bit_width(options.ip_keys / 2))
                           : std::min(task.log2_keys, options.max_log2_keys);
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

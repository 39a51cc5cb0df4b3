#include "index/large_batch.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include <copse/error.hpp>

#include "runtime/arithmetic.hpp"
#include "runtime/events.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

// Four work-groups of this size, each with this much local memory, fill a compute unit.
constexpr std::size_t most_items = 512;
constexpr std::size_t most_tile_bytes = std::size_t{32} << 10;
// Besides its tile, a work-group needs this much local memory for splitters and counts.
constexpr std::size_t table_bytes = std::size_t{7} << 10;
// The kernel sums counts in sixteens, and keeps a group's number in a byte.
constexpr std::size_t fewest_groups = 16;
constexpr std::size_t most_groups = 256;
// A team reads a run's queries together; a larger one than a warp gains nothing.
constexpr std::size_t largest_team = 32;
// Enough queries for a work-item to pay for its share of the copy to local memory.
constexpr std::size_t most_per_item = 32;
// The least batch brings enough queries to each cache line of an index of this size.
constexpr std::size_t bytes_per_least_batch = std::size_t{256} << 20;

struct large_batch {
  const index_core& index;
  query asked;
  const region& keys;
  std::size_t count;
  const region& out;

  [[nodiscard]] const device_info& device() const { return index.owner().device(); }
  [[nodiscard]] const tuning& limits() const { return tuning_of(index.owner()); }
  [[nodiscard]] bool fitted() const { return count >= limits().fitted_min_queries; }
  [[nodiscard]] std::size_t items() const {
    return std::min(most_items, std::bit_floor(device().max_work_group_size));
  }

  [[nodiscard]] library_program kernels(std::string_view file,
                                        std::vector<library_program::number> defines) const {
    if (fitted()) {
      defines.push_back({"FIXED_QUERY", static_cast<std::size_t>(asked)});
      defines.push_back({"FIXED_CODEC", index.codec()});
    }
    return index.kernels(file, std::move(defines));
  }
};

struct locality {
  /// Grouping pays from this share of `group_min_index_bytes` on.
  std::size_t least_share;
  /// The part of the index that one group should read.
  std::size_t group_bytes;
};

/// A search that reads one or two places needs its part in the second-level cache. One that walks a
/// tree gains as long as more of its levels fit the first.
locality locality_of(const index_core& index) {
  switch (index.kind()) {
    case index_kind::bst:
    case index_kind::btree:
      return {48, std::size_t{128} << 10};
    case index_kind::compact_index:
      // A node of wide keys takes several reads.
      return {index.word_bytes() == sizeof(std::uint32_t) ? 3U : 48U, std::size_t{512} << 10};
    case index_kind::hash_table:
    case index_kind::sorted_index:
      break;
  }
  return {1, std::size_t{32} << 20};
}

struct group_scratch {
  group_scratch(const index_core& index, std::size_t count, std::size_t run_count)
      : splitters(region::scratch(index.owner(), most_groups, index.word_bytes())),
        direct(region::scratch(index.owner(), 1, sizeof(std::uint32_t))),
        grouped(region::scratch(index.owner(), count, index.word_bytes())),
        answers(index.word_bytes() == sizeof(row)
                    ? grouped
                    : region::scratch(index.owner(), count, sizeof(row))),
        places(region::scratch(index.owner(), count, sizeof(std::uint16_t))),
        runs(region::scratch(index.owner(), run_count, sizeof(std::uint32_t))) {}

  region splitters;
  region direct;
  region grouped;
  region answers;
  region places;
  region runs;
};

bool grouping_pays(const large_batch& batch) {
  const tuning& limits = batch.limits();
  const std::size_t bytes = batch.index.bytes();
  return limits.group_queries &&
         bytes >= limits.group_min_index_bytes / locality_of(batch.index).least_share &&
         batch.count >= limits.group_min_queries * divide_up(bytes, bytes_per_least_batch) &&
         batch.device().local_memory >= 2 * table_bytes;
}

std::optional<event> search_grouped(const large_batch& batch) {
  const index_core& index = batch.index;
  const std::size_t tile =
      std::min(most_tile_bytes, std::bit_floor(batch.device().local_memory - table_bytes)) /
      index.word_bytes();
  const std::size_t items = std::min(batch.items(), tile);
  const std::size_t groups = std::clamp(
      std::bit_ceil(index.bytes() / locality_of(index).group_bytes), fewest_groups, most_groups);
  // Runs vary in length, so a team of half the mean keeps more of its members busy.
  const std::size_t team = std::clamp<std::size_t>(tile / groups / 2, 1, largest_team);

  const std::size_t passes = divide_up(batch.count, batch.limits().group_max_queries);
  const std::size_t per_pass = round_up(divide_up(batch.count, passes), tile);
  std::optional<group_scratch> scratch;
  try {
    scratch.emplace(index, per_pass, per_pass / tile * groups);
  } catch (const out_of_memory&) {
    return std::nullopt;
  }
  const auto& [splitters, direct, grouped, answers, places, runs] = *scratch;

  const library_program kernels =
      batch.kernels("group.cl", {{"TILE", tile},
                                 {"ITEMS", items},
                                 {"TEAM", team},
                                 {"GROUP_BITS", static_cast<std::size_t>(std::countr_zero(groups))},
                                 {"ORDERED", index.kind() == index_kind::hash_table ? 0U : 1U}});
  const kernel search_runs = kernels["search_runs"];
  const std::size_t run_items = std::min<std::size_t>(items / 2, search_runs.max_work_group_size());
  event whole;
  for (std::size_t first = 0; first < batch.count; first += per_pass) {
    const auto size = static_cast<std::uint32_t>(std::min(per_pass, batch.count - first));
    const std::size_t tiles = divide_up(size, tile);
    const region keys = batch.keys.from(first * index.word_bytes());
    const region out = batch.out.from(first * answer_bytes(batch.asked));
    const ndrange by_tile{tiles * items};
    const ndrange by_run =
        at_least(tiles * team, groups).local(std::max<std::size_t>(run_items, 1), 1);

    const event start =
        kernels["plan_groups"](ndrange{items}, index, index.codec(), keys, size, splitters, direct);
    kernels["group_tiles"](by_tile, splitters, index.codec(), keys, size, direct, grouped, places,
                           runs);
    search_runs(by_run, index, index.codec(), batch.asked, keys, size, direct, grouped, runs,
                answers, out);
    const event end =
        kernels["restore_order"](by_tile, batch.asked, size, direct, answers, places, out);

    whole = span_events(first == 0 ? start : whole, end);
  }
  return whole;
}

event search_resident(const large_batch& batch) {
  const index_core& index = batch.index;
  const std::size_t quads = index.hot().bytes / sizeof(cl_uint4);
  // Enough work-groups for each compute unit that the last few do not leave the device idle.
  const std::size_t work_groups = batch.device().compute_units * 16;
  const auto per_item = static_cast<std::uint32_t>(
      std::clamp<std::size_t>(batch.count / (work_groups * batch.items()), 1, most_per_item));
  const library_program kernels =
      batch.kernels("resident.cl", {{"COPSE_LOCAL_HEADER", 1},
                                    {"COPSE_FIXED_STEPS", index.hot().steps},
                                    {"COPSE_FIXED_SHORT_LEAVES", index.hot().short_leaves},
                                    {"ITEMS", batch.items()}});
  return kernels["search_resident"](at_least(divide_up(batch.count, per_item)), index,
                                    local<cl_uint4>(quads), static_cast<std::uint32_t>(quads),
                                    index.codec(), batch.asked, batch.keys, batch.count, per_item,
                                    batch.out);
}

}  // namespace

std::optional<event> search_large(const index_core& index, query asked, const region& keys,
                                  std::size_t count, const region& out) {
  if (asked == query::count_range || index.size() == 0 || count == 0) {
    return std::nullopt;
  }
  const large_batch batch{index, asked, keys, count, out};
  if (auto grouped = grouping_pays(batch) ? search_grouped(batch) : std::nullopt) {
    return grouped;
  }
  if (!batch.fitted()) {
    return std::nullopt;
  }
  // The driver may need a little local memory for itself.
  const std::size_t hot_bytes = index.hot().bytes;
  if (batch.limits().resident_search && hot_bytes != 0 &&
      hot_bytes + table_bytes <= batch.device().local_memory) {
    return search_resident(batch);
  }
  return batch.kernels("search.cl", {})["search"](at_least(count), index, index.codec(), asked,
                                                  keys, count, out);
}

}  // namespace copse::detail

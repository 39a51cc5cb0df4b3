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
constexpr std::size_t usual_tile_bytes = std::size_t{32} << 10;
// A work-item holds its share of a tile in this much of its registers.
constexpr std::size_t register_bytes = 128;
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

std::size_t items_for(const large_batch& batch, std::size_t wanted = most_items) {
  return std::min(wanted, std::bit_floor(batch.device().max_work_group_size));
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
  const search_tuning& limits = batch.limits();
  const locality& reach = batch.index.kind().grouping;
  const std::size_t percent =
      batch.index.word_bytes() == sizeof(std::uint32_t) ? reach.narrow_percent : reach.wide_percent;
  const std::size_t bytes = batch.index.bytes();
  return limits.group_queries && bytes >= limits.group_min_index_bytes / 100 * percent &&
         batch.count >= limits.group_min_queries * divide_up(bytes, bytes_per_least_batch) &&
         batch.device().local_memory >= 2 * table_bytes;
}

event search_grouped(const large_batch& batch) {
  const index_core& index = batch.index;
  const locality& reach = index.kind().grouping;
  const std::size_t parts =
      std::clamp(std::bit_ceil(index.bytes() / reach.group_bytes), fewest_groups, most_groups);
  // A longer tile than usual leaves room for fewer work-groups, so only short runs are a reason.
  const std::size_t tile =
      std::min({std::max(usual_tile_bytes / index.word_bytes(), parts * reach.least_run),
                items_for(batch) * register_bytes / index.word_bytes(),
                std::bit_floor(batch.device().local_memory - table_bytes) / sizeof(std::uint32_t)});
  const bool long_tile = tile * index.word_bytes() > usual_tile_bytes;
  const std::size_t items =
      std::min(items_for(batch, long_tile ? 2 * most_items : most_items), tile);
  const std::size_t groups = std::clamp(tile / reach.least_run, fewest_groups, parts);
  // Runs vary in length, so where a search is long, a team of half the mean keeps more members
  // busy.
  const std::size_t team =
      std::clamp<std::size_t>(std::max(tile / groups / 2, reach.least_run), 1, largest_team);

  const std::size_t passes = divide_up(batch.count, batch.limits().group_max_queries);
  const std::size_t per_pass = round_up(divide_up(batch.count, passes), tile);
  const group_scratch scratch(index, per_pass, per_pass / tile * groups);
  const auto& [splitters, direct, grouped, answers, places, runs] = scratch;

  const library_program kernels = batch.kernels(
      "index/group.cl", {{"TILE", tile},
                         {"ITEMS", items},
                         {"TEAM", team},
                         {"GROUP_BITS", static_cast<std::size_t>(std::countr_zero(groups))},
                         {"ORDERED", index.kind().answers(query::count_range) ? 1U : 0U}});
  const kernel search_runs = kernels["search_runs"];
  const std::size_t run_items = std::min(std::min(items, most_items) / (long_tile ? 4 : 2),
                                         search_runs.max_work_group_size());
  event whole;
  for (std::size_t first = 0; first < batch.count; first += per_pass) {
    const auto size = static_cast<std::uint32_t>(std::min(per_pass, batch.count - first));
    const std::size_t tiles = divide_up(size, tile);
    const ndrange by_tile{tiles * items};
    const ndrange by_run =
        at_least(tiles * team, groups).local(std::max<std::size_t>(run_items, 1), 1);

    const event start = kernels["plan_groups"](ndrange{items}, index, index.codec(), batch.keys,
                                               first, size, splitters, direct);
    kernels["group_tiles"](by_tile, splitters, index.codec(), batch.keys, first, size, direct,
                           grouped, places, runs);
    search_runs(by_run, index, index.codec(), batch.asked, batch.keys, first, size, direct, grouped,
                runs, answers, batch.out);
    const event end = kernels["restore_order"](by_tile, batch.asked, first, size, direct, answers,
                                               places, batch.out);

    whole = span_events(first == 0 ? start : whole, end);
  }
  return whole;
}

event search_resident(const large_batch& batch) {
  const index_core& index = batch.index;
  // Fewer and larger work-groups keep fewer copies of many splitters, which leaves more of the
  // cache.
  const std::size_t items = items_for(batch, index.hot().steps > 8 ? 2 * most_items : most_items);
  const std::size_t quads = index.hot().bytes / sizeof(cl_uint4);
  // Enough work-groups for each compute unit that the last few do not leave the device idle.
  const std::size_t work_groups = batch.device().compute_units * 16;
  const auto per_item = static_cast<std::uint32_t>(
      std::clamp<std::size_t>(batch.count / (work_groups * items), 1, most_per_item));
  const library_program kernels =
      batch.kernels("index/resident.cl", {{"COPSE_LOCAL_HEADER", 1},
                                          {"COPSE_FIXED_STEPS", index.hot().steps},
                                          {"COPSE_FIXED_LEAVES", index.hot().leaves},
                                          {"ITEMS", items}});
  return kernels["search_resident"](at_least(divide_up(batch.count, per_item)), index,
                                    local<cl_uint4>(quads), static_cast<std::uint32_t>(quads),
                                    index.codec(), batch.asked, batch.keys, batch.count, per_item,
                                    batch.out);
}

std::optional<event> choose_and_search(const large_batch& batch) {
  const index_core& index = batch.index;
  if (index.kind().search_large != nullptr) {
    if (auto done = index.kind().search_large(batch)) {
      return done;
    }
  }
  if (grouping_pays(batch)) {
    return search_grouped(batch);
  }
  // The driver may need a little local memory for itself.
  const std::size_t hot_bytes = index.hot().bytes;
  if (batch.may_reside() && hot_bytes != 0 &&
      hot_bytes + table_bytes <= batch.device().local_memory) {
    return search_resident(batch);
  }
  return std::nullopt;
}

}  // namespace

library_program large_batch::kernels(std::string_view file,
                                     std::vector<library_program::number> defines) const {
  const auto fitting = fitting_for(index, asked, count);
  defines.insert(defines.end(), fitting.begin(), fitting.end());
  return index.kernels(file, std::move(defines));
}

std::vector<library_program::number> fitting_for(const index_core& index, query asked,
                                                 std::size_t count) {
  if (count < tuning_of(index.owner()).fitted_min_queries && asked != query::count) {
    return {};
  }
  return {{"FIXED_QUERY", static_cast<std::size_t>(asked)}, {"FIXED_CODEC", index.codec()}};
}

std::optional<event> search_large(const index_core& index, query asked, const region& keys,
                                  std::size_t count, const region& out) {
  if (asked == query::count_range || index.size() == 0 || count == 0) {
    return std::nullopt;
  }
  // These paths need scratch and large work-groups. The plain search needs neither, and overwrites
  // whatever they have left in the output.
  try {
    return choose_and_search({index, asked, keys, count, out});
  } catch (const out_of_memory&) {
    return std::nullopt;
  } catch (const usage_error&) {
    // The kernel allows less than the device does. If a guard is the cause, the plain search says
    // so.
    return std::nullopt;
  } catch (const device_error& failure) {
    const cl_int status = failure.code();
    if (status != CL_INVALID_WORK_GROUP_SIZE && status != CL_INVALID_WORK_ITEM_SIZE &&
        status != CL_INVALID_GLOBAL_WORK_SIZE && status != CL_OUT_OF_RESOURCES) {
      throw;
    }
    return std::nullopt;
  }
}

}  // namespace copse::detail

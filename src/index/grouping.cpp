#include "index/grouping.hpp"

#include <algorithm>
#include <bit>

#include <copse/error.hpp>

#include "runtime/arithmetic.hpp"
#include "runtime/events.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

// Besides its tile, a work-group needs this much local memory for counts.
constexpr std::size_t counter_bytes = 4096;

struct group_plan {
  std::size_t tile;
  std::size_t items;
  std::uint32_t bits;
  std::uint32_t team_bits;
};

std::optional<group_plan> plan_for(const index_core& index, query asked, std::size_t count) {
  const tuning& limits = tuning_of(index.owner());
  const device_info& device = index.owner().device();
  if (!limits.group_queries || asked == query::count_range || index.size() == 0 || count == 0 ||
      count < limits.group_min_queries || index.bytes() < limits.group_min_index_bytes ||
      device.local_memory < 2 * counter_bytes) {
    return std::nullopt;
  }
  const std::size_t tile_bytes =
      std::min(limits.x_tile_bytes, std::bit_floor(device.local_memory - counter_bytes));
  const std::size_t tile = tile_bytes / index.word_bytes();
  const std::size_t items =
      std::min({limits.x_items, std::bit_floor(device.max_work_group_size), tile});
  const std::size_t groups =
      std::clamp<std::size_t>(std::bit_ceil(index.bytes() / limits.x_group_bytes), 16, 256);
  const std::size_t team =
      std::clamp<std::size_t>(tile / groups / limits.x_per_member, 1, limits.x_team);
  return group_plan{tile, items, static_cast<std::uint32_t>(std::countr_zero(groups)),
                    static_cast<std::uint32_t>(std::countr_zero(team))};
}

struct group_scratch {
  group_scratch(const index_core& index, const group_plan& plan, std::size_t count)
      : direct(region::scratch(index.owner(), 1, sizeof(std::uint32_t))),
        grouped(region::scratch(index.owner(), count, index.word_bytes())),
        answers(index.word_bytes() == sizeof(row)
                    ? grouped
                    : region::scratch(index.owner(), count, sizeof(row))),
        places(region::scratch(index.owner(), count, sizeof(std::uint16_t))),
        runs(region::scratch(index.owner(), divide_up(count, plan.tile) << plan.bits,
                             sizeof(std::uint32_t))) {}

  region direct;
  region grouped;
  region answers;
  region places;
  region runs;
};

}  // namespace

std::optional<event> search_grouped(const index_core& index, query asked, const region& keys,
                                    std::size_t count, const region& out) {
  const std::optional<group_plan> plan = plan_for(index, asked, count);
  if (!plan) {
    return std::nullopt;
  }
  const std::size_t passes = divide_up(count, tuning_of(index.owner()).group_max_queries);
  const std::size_t per_pass = round_up(divide_up(count, passes), plan->tile);
  std::optional<group_scratch> scratch;
  try {
    scratch.emplace(index, *plan, per_pass);
  } catch (const out_of_memory&) {
    return std::nullopt;
  }

  const library_program kernels(
      index.owner(), {index.layout_file(), "search.cl", "group.cl"},
      {{"COPSE_BITS", index.word_bytes() * 8}, {"TILE", plan->tile}, {"ITEMS", plan->items}});
  const auto& [direct, grouped, answers, places, runs] = *scratch;
  const std::size_t search_items = std::min(tuning_of(index.owner()).x_search_items,
                                            kernels["search_runs"].max_work_group_size());
  event whole;
  for (std::size_t first = 0; first < count; first += per_pass) {
    const auto size = static_cast<std::uint32_t>(std::min(per_pass, count - first));
    const std::size_t tiles = divide_up(size, plan->tile);
    const region part = keys.from(first * index.word_bytes());
    const region target = out.from(first * answer_bytes(asked));
    const ndrange by_tile{tiles * plan->items};
    const ndrange by_run =
        at_least(tiles << plan->team_bits, 1U << plan->bits).local(search_items, 1);

    const event start = kernels["probe_order"](ndrange{plan->items}, index, index.codec(), part,
                                               size, plan->bits, direct);
    const event a = kernels["group_tiles"](by_tile, index, index.codec(), part, size, plan->bits,
                                           direct, grouped, places, runs);
    const event b =
        kernels["search_runs"](by_run, index, index.codec(), asked, part, size, plan->bits,
                               plan->team_bits, direct, grouped, runs, answers, target);
    const event end =
        kernels["restore_order"](by_tile, asked, size, direct, answers, places, target);
    if (!x_defines.empty())
      x_events = {a, b, end};
    whole = span_events(first == 0 ? start : whole, end);
  }
  return whole;
}

}  // namespace copse::detail

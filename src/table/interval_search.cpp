#include "table/interval_search.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "index/interval_index/reach_tree.hpp"
#include "table/intervals.hpp"
#include "types/promotion.hpp"

namespace copse::detail {
namespace {

// As in kernels/table/interval_search.cl.
constexpr std::uint32_t found_no_row = 1;
constexpr std::uint32_t found_long_distance = 2;

data_type distance_type(const data_type& ends) {
  return is_time(ends)      ? data_type::duration(ends.unit())
         : is_decimal(ends) ? data_type::decimal(ends.precision() + 1, ends.scale())
         : is_float(ends)   ? ends
                            : type_id::uint64;
}

}  // namespace

interval_search::interval_search(const region& codes, const column& lows, const column& highs,
                                 std::size_t groups, bool half_open)
    : groups_(groups),
      half_open_(half_open),
      by_low_({codes, ends_on_device(lows)}, half_open ? 2 * groups : groups),
      by_high_({codes, ends_on_device(highs)}, half_open ? 2 * groups : groups) {}

const interval_search::reach_tree& interval_search::tree() const {
  const std::lock_guard lock(building_);
  if (tree_) {
    return *tree_;
  }
  const context& device = by_low_.device();
  const auto size = static_cast<std::uint32_t>(by_low_.size());
  const reach_tree_shape shape(size, size);
  const std::size_t levels = shape.level_sizes.size();
  const reach_tree made{region::scratch(device, shape.words, sizeof(row)),
                        region::scratch(device, levels, sizeof(std::uint64_t)),
                        region::scratch(device, size, sizeof(row))};
  made.level_starts.upload(shape.level_starts.data(), levels * sizeof(std::uint64_t));
  const library_program kernels = range_kernels(device);
  const region ranks = region::scratch(device, size, sizeof(row));
  kernels["rank_rows"](at_least(size), by_high_.rows(), size, ranks);
  for (std::uint32_t level = 0; level < levels; ++level) {
    kernels["fill_ranks"](at_least(shape.level_sizes[level]), by_low_.rows(), ranks,
                          made.level_starts, level, shape.level_sizes[level], made.words);
  }
  kernels["find_firsts"](at_least(size), made.words, made.level_starts, size, made.firsts);
  return tree_.emplace(made);
}

shared_column interval_search::ended(const interval_queries& left) const {
  const context& device = by_low_.device();
  const device_column& lows = left.lows.values;
  shared_column ranks = new_column(device, lows.size, row_type);
  range_kernels(device)["find_ended"](at_least(divide_up(lows.size, searches_per_item(device))),
                                      left.codes, lows.size, lows.elements,
                                      number_of(lows.type.first), std::uint32_t{left.lows.open},
                                      static_cast<std::uint32_t>(groups_), by_low_.starts(),
                                      by_high_.times(), ranks.memory(device));
  return ranks;
}

shared_column interval_search::measure(const interval_queries& left, const region& started) const {
  const context& device = by_low_.device();
  const device_column& highs = left.highs.values;
  shared_column answers = ended(left);
  range_kernels(device)["measure_queries"](at_least(highs.size), left.codes, highs.size,
                                           highs.elements, number_of(highs.type.first),
                                           std::uint32_t{left.highs.open}, by_low_.starts(),
                                           by_low_.times(), answers.memory(device), started);
  return answers;
}

shared_column interval_search::counts(const interval_queries& left) const {
  return measure(left, region(by_low_.device()));
}

meeting_bounds interval_search::bounds(const interval_queries& left) const {
  const context& device = by_low_.device();
  const shared_column started = new_column(device, left.lows.values.size, row_type);
  return {measure(left, started.memory(device)), started};
}

nearest_columns interval_search::nearest(const interval_queries& left,
                                         const data_type& type) const {
  const context& device = by_low_.device();
  const auto& [codes, lows, highs] = left;
  const std::size_t count = lows.values.size;
  const data_type of_distances = distance_type(type);
  const shared_column rows = ended(left);
  const shared_column distances = new_column(device, count, stored(of_distances));
  const region findings = region::zeroed(device, 1, sizeof(std::uint32_t));
  range_kernels(device)["find_nearest"](
      at_least(count), codes, count, lows.values.elements, highs.values.elements,
      number_of(stored(type).first), std::uint32_t{half_open_}, std::uint32_t{highs.open},
      static_cast<std::uint32_t>(groups_), by_low_.starts(), by_low_.times(), by_low_.rows(),
      by_high_.times(), by_high_.rows(), tree().firsts,
      static_cast<std::uint32_t>(bytes_of(distances.type)), rows.memory(device),
      distances.memory(device), findings);
  const auto found = findings.element<std::uint32_t>();
  if (is_time(type) && (found & found_long_distance) != 0) {
    throw overflow_error(fmt::format(
        "a distance overflows {}; convert the ends to a coarser unit first", of_distances.name()));
  }
  column_parts parts{distances};
  if ((found & found_no_row) != 0) {
    parts.nulls = flag_equal(device, rows, npos);
  }
  return {rows, make_column(device, of_distances, std::move(parts))};
}

}  // namespace copse::detail

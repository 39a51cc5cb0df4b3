#include "index/point_index/point_aids.hpp"

#include <deque>
#include <utility>
#include <vector>

#include "algorithms/scan.hpp"
#include "index/point_index/point_build.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

library_program flat_kernels(const point_core& index) {
  return index.searching("index/point_index/point_flats.cl", {{"FLAT_BYTES", flat_bytes(index)}});
}

library_program twin_kernels(const point_core& index) {
  return index.searching("index/point_index/point_twins.cl");
}

region fitted_flats(const point_core& index) {
  if (flat_bytes(index) == 0) {
    return region(index.owner());
  }
  const std::size_t leaves = std::size_t{1} << index.depth;
  region flats = region::scratch(index.owner(), 2 * leaves, flat_bytes(index));
  flat_kernels(index)["fit_flats"](at_least(2 * leaves), index, flats);
  flat_kernels(index)["thicken_flats"](at_least(leaves * index.depth), index, flats);
  return flats;
}

}  // namespace

std::size_t flat_bytes(const point_core& index) {
  if (index.options.metric != metric::euclidean || index.wraps() || index.axes == 1) {
    return 0;
  }
  // A thickness, an origin and two directions.
  return round_up((1 + 3 * index.axes) * index.real_bytes(), 16);
}

thorough_aids::thorough_aids(const point_core& index)
    : flats(fitted_flats(index)), layers(index.owner()) {}

void thorough_aids::add_layers(const point_core& index, const region& points) {
  constexpr std::size_t table_bytes = 256;
  const context& device = index.owner();
  const point_tuning& tuned = index.tuning();
  // The smallest comes first.
  std::deque<point_core> trees;
  std::deque<region> built;
  std::size_t bytes = table_bytes;
  for (std::size_t size = index.size; size > 2 * tuned.leaf_points;) {
    size /= tuned.layer_ratio;
    trees.emplace_front(device, index.type, index.axes, index.options);
    built.push_front(build_points(trees.front(), points, size));
    bytes += trees.front().memory.bytes();
  }
  // A tree holds no pointer, so it can be copied behind the table.
  layers = region::scratch(device, bytes, 1);
  std::vector<std::uint64_t> table{trees.size()};
  for (std::size_t layer = 0, place = table_bytes; layer < trees.size(); ++layer) {
    table.push_back(place);
    layers.from(place).copy_from(built[layer], trees[layer].memory.bytes());
    place += trees[layer].memory.bytes();
  }
  layers.upload(table.data(), table.size() * sizeof(std::uint64_t));
}

query_order thorough_aids::in_order(const point_core& index, const query_piece& asked) const {
  const std::size_t count = asked.piece.count;
  const order_grain grain = index.tuning().thorough_order;
  if (flats.null() || count < index.tuning().least_ordered_queries) {
    return asked.in_order(index, grain);
  }
  const region feet = region::scratch(index.owner(), count, index.axes * index.real_bytes());
  flat_kernels(index)["find_feet"](at_least(count), index, flats, asked.points,
                                   static_cast<std::uint32_t>(count), feet);
  return ordered_by_leaf(index, feet, count, grain);
}

bool distinct_places::would_help(const query_piece& asked, const region& points,
                                 const point_trial& trial) {
  const point_core& index = asked.index;
  const region tally = region::zeroed(index.owner(), 1, sizeof(std::uint32_t));
  twin_kernels(index)["survey_twins"](at_least(trial.count), index, points, asked.points,
                                      trial.outcomes, static_cast<std::uint32_t>(trial.count),
                                      static_cast<std::uint32_t>(trial.step), tally);
  return tally.element<std::uint32_t>() > trial.count / 4;
}

distinct_places::distinct_places(const point_core& index, const region& points)
    : tree(index.owner(), index.type, index.axes, index.options),
      places(index.owner()),
      first_rows_(index.owner()),
      next_rows_(region::scratch(index.owner(), index.size, sizeof(row))) {
  const context& device = index.owner();
  const library_program kernels = twin_kernels(index);
  const auto size = static_cast<std::uint32_t>(index.size);
  word_entries hashes{region::scratch(device, size, sizeof(std::uint32_t)), region(device), size,
                      sizeof(std::uint32_t)};
  kernels["hash_places"](at_least(size), points, size, hashes.words);
  const region numbers = region::scratch(device, index.size + 1, sizeof(std::uint64_t));
  kernels["link_twins"](at_least(size), points, partition_by_bits(std::move(hashes), 0, 32).rows,
                        size, next_rows_, numbers);
  const std::size_t count = scan_with_total(numbers, size);
  places = region::scratch(device, count, index.axes * index.real_bytes());
  first_rows_ = region::scratch(device, count, sizeof(row));
  kernels["gather_firsts"](at_least(size), points, numbers, size, places, first_rows_);
  build_points(tree, places, count);
}

event distinct_places::spread(const region& nearest, const region& lengths, std::size_t count,
                              std::size_t k, const output_part& rows,
                              const output_part& distances) const {
  return twin_kernels(tree)["spread_twins"](
      at_least(count), nearest, lengths, static_cast<std::uint32_t>(count),
      static_cast<std::uint32_t>(k), first_rows_, next_rows_, rows.memory, rows.first, rows.wide,
      distances.memory, distances.first);
}

}  // namespace copse::detail

#include <copse/detail/any_points.hpp>

#include <fmt/core.h>

#include <copse/detail/host_result.hpp>
#include <copse/detail/planned_copies.hpp>
#include <copse/error.hpp>

#include "column/column_state.hpp"
#include "index/entries.hpp"
#include "index/point_index/point_batches.hpp"
#include "index/point_index/point_build.hpp"
#include "index/point_index/point_host.hpp"
#include "io/point_file.hpp"
#include "memory/answer_room.hpp"

namespace copse::detail {

any_points::any_points(const context& device, scalar type, const coordinates& points,
                       const point_index_options& options)
    : core_(std::make_unique<point_core>(device, type, points.axes, options)) {
  check_points(*core_, points, "points");
  const point_piece all{0, points.size()};
  check_entry_count(all.count);
  const region numbers = read_points(*core_, points, all, rounding::exact, true, "points");
  if (core_->on_sphere()) {
    refuse_faults(*core_, numbers, all, {point_fault::not_finite, point_fault::latitude}, "row");
  } else {
    refuse_faults(*core_, numbers, all, {point_fault::not_finite}, "row");
  }
  build_points(*core_, numbers, all.count);
}

any_points::any_points(std::unique_ptr<point_core> core) : core_(std::move(core)) {}
any_points::any_points(any_points&&) noexcept = default;
any_points& any_points::operator=(any_points&&) noexcept = default;
any_points::~any_points() = default;

any_points any_points::load(const context& device, const std::filesystem::path& path, scalar type,
                            std::size_t axes) {
  const saved_columns saved = read_points_file(path);
  if (saved.columns[0].type != key_type{type} || saved.columns.size() != axes) {
    refuse_file(path, fmt::format("it has another key type: its points have {} numbers of {}, but "
                                  "{} of {} were asked for",
                                  saved.columns.size(), name_of(saved.columns[0].type), axes,
                                  name_of({type})));
  }
  return restore(device, saved, path);
}

any_points any_points::restore(const context& device, const saved_columns& saved,
                               const std::filesystem::path& path) {
  const point_index_options options = saved_point_options(saved, path);
  require_unforked();
  coordinates points{{}, saved.columns.size()};
  for (const saved_column& axis : saved.columns) {
    points.columns.push_back(
        borrowed(device, {{axis.elements.data(), nullptr, saved.size}, axis.type}));
  }
  try {
    return {device, points.real_type(), points, options};
  } catch (const usage_error& cause) {
    refuse_file(path, fmt::format("it is damaged: {}", cause.what()));
  }
}

void any_points::save(const std::filesystem::path& path) const {
  const point_core& index = core();
  const region points = own_points(index, {0, index.size}, true);
  const std::size_t axis_bytes = index.size * index.real_bytes();
  saved_columns saved{saved_container::points, index.size, {}};
  for (std::size_t axis = 0; axis < index.axes; ++axis) {
    auto bytes = host_result<std::byte>(owner(), axis_bytes);
    points.from(axis * axis_bytes).download(bytes.data(), axis_bytes);
    saved.columns.push_back({{index.type}, std::move(bytes), {}, axis_note(index.options, axis)});
  }
  write_columns(path, std::move(saved));
}

const point_core& any_points::core() const {
  require_unforked();
  if (!core_) {
    throw usage_error("this index has been moved from; assign to it before using it");
  }
  return *core_;
}

const context& any_points::owner() const { return core().owner(); }

std::size_t any_points::size() const noexcept { return core_ ? core_->size : 0; }

std::size_t any_points::bytes() const noexcept { return core_ ? core_->memory.bytes() : 0; }

scalar any_points::type() const { return core().type; }

std::size_t any_points::axes() const { return core().axes; }

const point_index_options& any_points::options() const { return core().options; }

void any_points::verify() const { verify_points(core()); }

any_points any_points::clone() const {
  auto twin = std::make_unique<point_core>(owner(), type(), axes(), options());
  build_points(*twin, own_points(core(), {0, size()}), size());
  return any_points(std::move(twin));
}

argument any_points::as_argument() const {
  argument typed = core().as_argument();
  typed.type = fmt::format("copse_point_index_{}_{}", name_of({type()}), axes());
  typed.untyped = false;
  return typed;
}

std::size_t any_points::neighbour_count(const coordinates* queries, std::size_t k) const {
  check_neighbour_count(k);
  if (queries != nullptr) {
    check_points(core(), *queries, "queries");
  }
  const std::size_t count = (queries != nullptr ? queries->size() : size()) * k;
  try {
    require_answer_room(owner(), count, 0);
  } catch (const out_of_memory& cause) {
    throw out_of_memory(fmt::format("the batch has {} neighbours: {}", count, cause.what()));
  }
  return count;
}

event any_points::nearest(const coordinates* queries, std::size_t k, double max_distance,
                          const typed_output& rows, const typed_output& distances) const {
  // The outputs are there, so they need no more room.
  const planned_copies none({});
  const std::size_t count = neighbour_count(queries, k);
  check_point_output(rows, row_type, count, "rows");
  check_point_output(distances, {type()}, count, "distances");
  return search_nearest(core(), queries, k, max_distance, rows, distances);
}

std::size_t any_points::range_count(const point_ranges& ranges) const {
  const auto* highs = std::get_if<coordinates>(&ranges.extent);
  check_points(core(), ranges.places, highs != nullptr ? "lows" : "queries");
  const std::size_t count = ranges.places.size();
  if (highs != nullptr) {
    check_points(core(), *highs, "highs");
    if (highs->size() != count) {
      throw usage_error(fmt::format("{} low corners came with {} high ones; give as many of each",
                                    count, highs->size()));
    }
  } else if (const auto* radii = std::get_if<column>(&ranges.extent)) {
    check_numbers_of(core(), {radii, 1}, "radii");
    if (radii->size() != count) {
      throw usage_error(fmt::format("{} queries came with {} radii; give one for all, or for each",
                                    count, radii->size()));
    }
  }
  return count;
}

event any_points::count(const point_ranges& ranges, const typed_output& counts) const {
  check_point_output(counts, row_type, range_count(ranges), "counts");
  return count_in_ranges(core(), ranges, counts);
}

void any_points::list(const point_ranges& ranges, const typed_output& offsets,
                      const row_room& rows) const {
  check_point_output(offsets, {scalar::u64}, range_count(ranges) + 1, "offsets");
  list_in_ranges(core(), ranges, offsets, rows);
}

void any_points::pairs(double radius, const row_room& left, const row_room& right) const {
  list_near_pairs(core(), radius, left, right);
}

void any_points::nearest_one(const void* query, std::size_t k, double max_distance, row* rows,
                             void* distances) const {
  nearest_on_host(core(), query, k, max_distance, rows, distances);
}

std::uint32_t any_points::count_one(const point_range& range) const {
  return collect_on_host(core(), range, nullptr);
}

std::vector<row> any_points::list_one(const point_range& range) const {
  std::vector<row> rows;
  collect_on_host(core(), range, &rows);
  return rows;
}

}  // namespace copse::detail

#include "index/point_index/point_input.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include <fmt/core.h>

#include <copse/detail/untyped_keys.hpp>
#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/masks.hpp"
#include "memory/allocation.hpp"
#include "memory/staging.hpp"

namespace copse::detail {
namespace {

shared_column as_reals(const point_core& index, const column& given, rounding way,
                       std::string_view what) {
  const context& device = index.owner();
  const data_type type = type_for({index.type});
  const converted_key made = convert(given, type, way);
  if (way == rounding::exact && flags_any(device, except(device, made.missed, made.nulls))) {
    throw usage_error(fmt::format(
        "the index holds {0}, and a number in these {1} of {2} has no exact value there; convert "
        "them to {0} first{3}",
        type.name(), what, given.type().values().name(),
        index.type == scalar::f32 ? ", or make the index of float64" : ""));
  }
  return filled(device, made.keys, made.nulls,
                index.type == scalar::f32
                    ? std::bit_cast<std::uint32_t>(std::numeric_limits<float>::quiet_NaN())
                    : std::bit_cast<std::uint64_t>(std::numeric_limits<double>::quiet_NaN()));
}

}  // namespace

scalar coordinates::real_type() const {
  const auto is_narrow = [](const column& one) { return one.type().values() == type_id::float32; };
  return std::ranges::all_of(columns, is_narrow) ? scalar::f32 : scalar::f64;
}

coordinates shown_points(const context& device, raw_column points, scalar type, std::size_t axes) {
  const raw_column numbers{points.host, nullptr, points.size * axes, points.first * axes};
  if (points.device == nullptr) {
    return {{shown_column(device, {numbers, {type}}, {})}, axes};
  }
  const auto flat = std::make_shared<buffer>(points.device->memory(), bytes_of(type),
                                             points.device->size() * axes);
  return {
      {shown_column(device, {{nullptr, flat.get(), numbers.size, numbers.first}, {type}}, flat)},
      axes};
}

void check_axes(const coordinates& points, std::size_t axes, const char* what) {
  if (points.axes != axes) {
    throw usage_error(
        fmt::format("the {} have {} dimensions, but the index has {}", what, points.axes, axes));
  }
}

void check_numbers_of(const point_core& index, std::span<const column> columns, const char* what) {
  check_columns(index.owner(), columns);
  for (const column& one : columns) {
    const type_family family = family_of(one.type());
    if (family != type_family::number && family != type_family::null) {
      throw type_error(
          fmt::format("the {} are of {}, but must be numbers", what, one.type().values().name()));
    }
  }
}

void check_points(const point_core& index, const coordinates& points, const char* what) {
  check_axes(points, index.axes, what);
  const std::vector<column>& columns = points.columns;
  if (columns.size() == 1 ? columns[0].size() % index.axes != 0 : columns.size() != index.axes) {
    throw usage_error(fmt::format("the {} do not have {} numbers each", what, index.axes));
  }
  check_numbers_of(index, columns, what);
}

region read_points(const point_core& index, const coordinates& points, point_piece piece,
                   rounding way, bool in_place, std::string_view what) {
  const context& device = index.owner();
  const std::size_t width = index.real_bytes();
  if (points.columns.size() == 1) {
    const column part =
        points.columns[0].slice(piece.first * points.axes, piece.count * points.axes);
    const shared_column numbers = as_reals(index, part, way, what);
    return in_place ? reach_column(device, numbers, width) : numbers.memory(device);
  }
  region all = region::scratch(device, piece.count, points.axes * width);
  const kernel interleave = index.building()["interleave_axis"];
  for (std::uint32_t axis = 0; axis < points.axes; ++axis) {
    const shared_column numbers =
        as_reals(index, points.columns[axis].slice(piece.first, piece.count), way, what);
    interleave(at_least(piece.count), reach_column(device, numbers, width), piece.count, axis,
               static_cast<std::uint32_t>(points.axes), all);
  }
  return all;
}

void refuse_latitude(std::string_view of) {
  throw usage_error(fmt::format(
      "the latitude of {} is past 90 degrees; give the latitude first, and then the longitude",
      of));
}

void refuse_faults(const point_core& index, const region& numbers, point_piece piece,
                   std::initializer_list<point_fault> faults, std::string_view noun) {
  using first_rows = std::array<row, 3>;
  std::uint32_t wanted = 0;
  for (const point_fault one : faults) {
    wanted |= 1U << static_cast<std::uint32_t>(one);
  }
  const region report = region::scratch(index.owner(), 1, sizeof(first_rows));
  report.fill(0xFF, sizeof(first_rows));
  const auto stride =
      static_cast<std::uint32_t>(*faults.begin() == point_fault::radius ? 1 : index.axes);
  index.building()["find_faults"](at_least(piece.count), numbers, piece.count, stride, wanted,
                                  report);
  const auto [not_finite, latitude, radius] = report.element<first_rows>();
  const auto named = [&](row found) { return fmt::format("{} {}", noun, piece.first + found); };
  if (not_finite < latitude) {
    throw usage_error(
        fmt::format("{} has a coordinate that is NaN, infinite or null; leave such points out",
                    named(not_finite)));
  }
  if (latitude != npos) {
    refuse_latitude(named(latitude));
  }
  if (radius != npos) {
    throw usage_error(fmt::format(
        "the radius of {} is negative, NaN or null, but must be 0 or more", named(radius)));
  }
}

region wrapped_points(const point_core& index, const region& points, std::size_t count) {
  if (!index.wraps()) {
    return points;
  }
  region wrapped = region::scratch(index.owner(), count, index.axes * index.real_bytes());
  index.building()["wrap_points"](at_least(count), index, points, count, wrapped);
  return wrapped;
}

region own_points(const point_core& index, point_piece piece, bool by_axis) {
  region points = region::scratch(index.owner(), piece.count, index.axes * index.real_bytes());
  index.building()["restore_points"](
      at_least(index.size), index, static_cast<row>(piece.first), static_cast<row>(piece.count),
      by_axis ? std::size_t{1} : index.axes, by_axis ? piece.count : std::size_t{1}, points);
  return points;
}

}  // namespace copse::detail

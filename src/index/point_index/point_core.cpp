#include "index/point_index/point_core.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "runtime/doubles.hpp"

namespace copse::detail {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double largest_float = std::numeric_limits<float>::max();

/// One for each axis, as the type holds it; or none, if no axis wraps.
std::vector<double> checked_periods(std::vector<double> periods, scalar type, std::size_t axes) {
  if (periods.size() > 1 && periods.size() != axes) {
    throw usage_error(
        fmt::format("{} periods given for points of {} dimensions; give one for all axes, or one "
                    "for each",
                    periods.size(), axes));
  }
  if (periods.empty()) {
    return periods;
  }
  periods.resize(axes, double{periods[0]});
  for (double& period : periods) {
    const double given = period;
    if (type == scalar::f32 && std::isfinite(period)) {
      period = std::abs(period) <= largest_float ? static_cast<float>(period) : 0;
    }
    if (!(period > 0)) {
      throw usage_error(
          fmt::format("a period is {}, but must be positive and in the range of the coordinates' "
                      "type; give infinity for an axis that does not wrap",
                      given));
    }
  }
  return std::ranges::min(periods) == endless ? std::vector<double>() : periods;
}

}  // namespace

point_core::point_core(const context& device, scalar of, std::size_t dimensions,
                       point_index_options chosen)
    : type(of), axes(dimensions), options(std::move(chosen)), memory(device) {
  if (!is_floating(type)) {
    throw type_error(fmt::format("points cannot be of {}; give f32 or f64", name_of({type})));
  }
  if (axes == 0 || axes > max_dimensions) {
    throw usage_error(
        fmt::format("the points have {} dimensions, but may have 1 to {}", axes, max_dimensions));
  }
  if (options.metric > metric::great_circle) {
    throw usage_error("the metric is none of euclidean, manhattan, chebyshev and great_circle");
  }
  if (on_sphere() && axes != 2) {
    throw usage_error(fmt::format(
        "the points have {} dimensions, but great_circle takes a latitude and a longitude", axes));
  }
  if (on_sphere() && !options.period.empty()) {
    throw usage_error("great_circle takes no period; its longitudes wrap by themselves");
  }
  options.period = checked_periods(std::move(options.period), type, axes);
  require_unforked();
  if (type == scalar::f64) {
    require_doubles(device);
  }
}

double point_core::period(std::size_t axis) const {
  if (axis < options.period.size()) {
    return options.period[axis];
  }
  if (on_sphere() && axis == 1) {
    return 360;
  }
  return endless;
}

library_program point_core::building() const {
  return {owner(),
          {"index/point_index/point_input.cl", "index/point_index/point_build.cl"},
          {{"COPSE_BITS", real_bytes() * 8},
           {"COPSE_AXES", max_dimensions},
           {"ABREAST", tuning().located_abreast},
           {"MOST_SAMPLED", tuning().node_samples},
           {"SURVEYED", tuning().surveyed}}};
}

library_program point_core::searching(std::string_view file,
                                      std::vector<library_program::number> variant) const {
  variant.insert(variant.end(), {{"COPSE_BITS", real_bytes() * 8},
                                 {"COPSE_AXES", axes},
                                 {"COPSE_FIXED_METRIC", static_cast<std::size_t>(options.metric)},
                                 {"COPSE_FIXED_WRAPS", wraps() ? 1U : 0U},
                                 {"COPSE_LANES", tuning().lanes},
                                 {"SHARE", tuning().queries_per_item}});
  return {owner(), {file}, variant};
}

point_radius::point_radius(double radius, scalar type, std::string_view name)
    : type_(type),
      narrow_(static_cast<float>(radius == endless ? radius : std::min(radius, largest_float))),
      wide_(radius) {
  if (!(radius >= 0)) {
    throw usage_error(fmt::format("{} is {}, but must be 0 or more", name, radius));
  }
  narrow_ = narrow_ > radius ? std::nextafter(narrow_, 0.0F) : narrow_;
}

argument point_radius::as_argument() const {
  return type_ == scalar::f32 ? to_argument(narrow_) : to_argument(wide_);
}

void check_neighbour_count(std::size_t k) {
  if (k == 0 || k > max_neighbours) {
    throw usage_error(fmt::format("k is {}, but must be from 1 to {}; for more, search a radius", k,
                                  max_neighbours));
  }
}

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <copse/detail/any_points.hpp>

#include "index/index_memory.hpp"
#include "index/point_index/tuning.hpp"
#include "launch/library_program.hpp"
#include "runtime/key_type.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {

/// A built `point_index`, or one whose memory is yet to be filled.
struct point_core {
  /// Checks the options, and that the device has the type.
  point_core(const context& device, scalar of, std::size_t dimensions, point_index_options chosen);

  [[nodiscard]] const context& owner() const noexcept { return memory.owner(); }
  [[nodiscard]] const point_tuning& tuning() const { return tuning_of<point_tuning>(owner()); }
  [[nodiscard]] std::size_t real_bytes() const { return bytes_of(type); }
  [[nodiscard]] bool on_sphere() const { return options.metric == metric::great_circle; }
  [[nodiscard]] bool wraps() const { return on_sphere() || !options.period.empty(); }
  /// Infinite if the axis does not wrap.
  [[nodiscard]] double period(std::size_t axis) const;
  [[nodiscard]] argument as_argument() const { return memory.as_argument(); }

  /// The kernels that take points in and build the tree, for any axes and metric.
  [[nodiscard]] library_program building() const;
  /// Those of a file, built for its axes and its metric.
  [[nodiscard]] library_program searching(std::string_view file,
                                          std::vector<library_program::number> variant = {}) const;

  scalar type;
  std::size_t axes;
  point_index_options options;
  std::size_t size = 0;
  std::uint32_t depth = 1;
  index_memory memory;
};

/// A radius as a kernel's argument: the greatest number of the type that is not above it.
class point_radius {
 public:
  /// Throws `usage_error`, which calls it `name`, if it is negative or NaN.
  point_radius(double radius, scalar type, std::string_view name);

  [[nodiscard]] double value() const { return type_ == scalar::f32 ? narrow_ : wide_; }
  [[nodiscard]] argument as_argument() const;

 private:
  scalar type_;
  float narrow_;
  double wide_;
};

/// Throws `usage_error` unless it is from 1 to `max_neighbours`.
void check_neighbour_count(std::size_t k);

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include <copse/column.hpp>
#include <copse/detail/argument.hpp>
#include <copse/detail/typed_column.hpp>
#include <copse/event.hpp>
#include <copse/point.hpp>

namespace copse::detail {

struct point_core;
struct saved_columns;

/// Points as users give them: a column for each axis, or one with each point's numbers in a row.
struct coordinates {
  std::vector<column> columns;
  std::size_t axes;

  [[nodiscard]] std::size_t size() const {
    return columns.size() == 1 && axes != 0 ? columns[0].size() / axes : columns.at(0).size();
  }
  /// `f32` if all columns have that type, or else `f64`.
  [[nodiscard]] scalar real_type() const;
};

/// Shows a typed column whose elements are points. It is valid as long as that is.
coordinates shown_points(const context& device, raw_column points, scalar type, std::size_t axes);

/// Throws `usage_error` unless they have so many axes. The message calls them `what`.
void check_axes(const coordinates& points, std::size_t axes, const char* what);

/// Balls or boxes.
struct point_ranges {
  /// The centres, or the low corners.
  coordinates places;
  /// One radius, one for each ball, or the high corners.
  std::variant<double, column, coordinates> extent;
};

/// One of them, in the index's own type: its `high` corner, or if that is null, its `radius`.
struct point_range {
  const void* place;
  const void* high;
  double radius;
};

/// Allocates an output of so many rows, once their number is known.
using row_room = std::function<typed_output(std::size_t)>;

/// A `point_index` without its types. An output may lie on the host or on the device. One of rows
/// or counts has the type `u32`, or `i64` with -1 for `npos`.
class any_points {
 public:
  /// The numbers become of `type`, which is `f32` or `f64`.
  any_points(const context& device, scalar type, const coordinates& points,
             const point_index_options& options);
  /// A file of another type or number of axes is a `file_error`.
  static any_points load(const context& device, const std::filesystem::path& path, scalar type,
                         std::size_t axes);
  /// From a file of any points that has been read from `path`.
  static any_points restore(const context& device, const saved_columns& saved,
                            const std::filesystem::path& path);

  any_points(any_points&&) noexcept;
  any_points& operator=(any_points&&) noexcept;
  ~any_points();

  [[nodiscard]] const context& owner() const;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept;
  [[nodiscard]] scalar type() const;
  [[nodiscard]] std::size_t axes() const;
  /// With a period for each axis, or none.
  [[nodiscard]] const point_index_options& options() const;
  void verify() const;
  [[nodiscard]] any_points clone() const;
  void save(const std::filesystem::path& path) const;
  [[nodiscard]] argument as_argument() const;

  /// Checks a search for the nearest, and gives the size of its outputs. Without `queries`, it is
  /// for the index's own points, each of which leaves itself out.
  [[nodiscard]] std::size_t neighbour_count(const coordinates* queries, std::size_t k) const;
  event nearest(const coordinates* queries, std::size_t k, double max_distance,
                const typed_output& rows, const typed_output& distances) const;

  /// Checks the ranges, and gives their number.
  [[nodiscard]] std::size_t range_count(const point_ranges& ranges) const;
  event count(const point_ranges& ranges, const typed_output& counts) const;
  /// The `offsets` are 64-bit numbers, and one more than the ranges. Blocks.
  void list(const point_ranges& ranges, const typed_output& offsets, const row_room& rows) const;
  /// Both outputs are whole, of one type, and in one place. `left` is made first. Blocks.
  void pairs(double radius, const row_room& left, const row_room& right) const;

  /// These three search on the host. The first writes `k` rows and distances.
  void nearest_one(const void* query, std::size_t k, double max_distance, row* rows,
                   void* distances) const;
  [[nodiscard]] std::uint32_t count_one(const point_range& range) const;
  [[nodiscard]] std::vector<row> list_one(const point_range& range) const;

 private:
  explicit any_points(std::unique_ptr<point_core> core);
  [[nodiscard]] const point_core& core() const;

  std::unique_ptr<point_core> core_;
};

}  // namespace copse::detail

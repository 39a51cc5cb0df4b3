#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <copse/detail/any_points.hpp>
#include <copse/index.hpp>
#include <copse/join.hpp>
#include <copse/point.hpp>

namespace copse {

/// `neighbour_list` on the device.
template <class T>
struct array_neighbour_list {
  array<row> rows;
  array<T> distances;
};

namespace detail {

/// A host range, an `array` or a slice of points, or a `column` for each axis.
template <class Points, class Point>
concept point_batch = any_range<Points, Point> || untyped_key<Points>;

/// One radius for all queries, or a typed column or a `column` with one for each.
template <class Radii, class T>
concept radius_source = std::is_arithmetic_v<std::remove_cvref_t<Radii>> || any_range<Radii, T> ||
    untyped_column<Radii>;

/// An output that lies where the answers to such a batch do.
template <class Out, class Element, class Points, class Point>
concept point_output = (host_range<Points, Point> && host_output<Out, Element>) ||
                       (!host_range<Points, Point> && device_output<Out, Element>);

/// A batch as the core takes it, valid as long as this and the batch are.
template <class T, std::size_t D>
class shown_batch {
 public:
  template <class Points>
  shown_batch(const context& device, Points& points) {
    if constexpr (untyped_key<Points&>) {
      shown.columns = columns_of(device, points);
      shown.axes = shown.columns.size();
    } else {
      shown = shown_points(device, packed_.emplace(points).get(), key_type_of<T>().first, D);
    }
  }

  coordinates shown;

 private:
  std::optional<batch<point<T, D>>> packed_;
};

}  // namespace detail

/// Points that do not change, for exact searches by distance. Point `i` has the row `i`.
///
/// Answers are those of comparing every point, and have the same bits on every device and in every
/// calling form. The forms are those of <copse/index.hpp>: one point is answered on the host, a
/// host range gives vectors, and an `array` or a `column` for each axis gives arrays. A query with
/// a NaN, an infinity or a null meets nothing. Radii are inclusive. On a long batch, `nearest`
/// waits for a trial of a few queries, by which it chooses how to search the rest.
///
/// Takes at most 2.5 times the memory of the points, or a few KiB.
template <class T, std::size_t D>
requires detail::point_shape<T, D>
class point_index {
  using braced = std::initializer_list<point<T, D>>;
  using shown_batch = detail::shown_batch<T, D>;
  template <class Points>
  static constexpr bool on_device = !detail::host_range<Points, point<T, D>>;
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

 public:
  using point_type = point<T, D>;

  /// A point with a NaN, an infinity, a null or a latitude past 90 is a `usage_error` that names
  /// its row. So is a number in a `column` that `T` lacks. `double` on a device without it is
  /// `no_device`.
  template <detail::point_batch<point_type> Points = braced>
  point_index(const copse::context& device, Points&& points,
              const point_index_options& options = {})
      : inner_(device, detail::key_type_of<T>().first, with_axes(shown_batch(device, points).shown),
               options) {}

  /// For each query, its `k` nearest points up to `max_distance`. `k` is from 1 to 1,024.
  [[nodiscard]] neighbour_list<T> nearest(const point_type& query, std::size_t k = 1,
                                          double max_distance = unlimited) const {
    neighbour_list<T> found{std::vector<row>(k <= detail::max_neighbours ? k : 0), {}};
    found.distances.resize(found.rows.size());
    inner_.nearest_one(query.data(), k, max_distance, found.rows.data(), found.distances.data());
    return found;
  }
  template <detail::point_batch<point_type> Points = braced>
  [[nodiscard]] auto nearest(Points&& queries, std::size_t k = 1,
                             double max_distance = unlimited) const {
    const shown_batch asked(context(), queries);
    return find_nearest<on_device<Points>>(&asked.shown, k, max_distance);
  }
  /// Each output has `k` elements for each query.
  template <detail::point_batch<point_type> Points = braced,
            detail::point_output<row, Points, point_type> Rows,
            detail::point_output<T, Points, point_type> Distances>
  event nearest(Points&& queries, std::size_t k, double max_distance, Rows&& rows,
                Distances&& distances) const {
    const shown_batch asked(context(), queries);
    return inner_.nearest(&asked.shown, k, max_distance, detail::output_of<row>(rows),
                          detail::output_of<T>(distances));
  }

  /// For each of its own points, the `k` nearest others.
  [[nodiscard]] neighbour_list<T> neighbours(std::size_t k) const {
    return find_nearest<false>(nullptr, k, unlimited);
  }
  [[nodiscard]] array_neighbour_list<T> device_neighbours(std::size_t k) const {
    return find_nearest<true>(nullptr, k, unlimited);
  }

  /// For each query, the rows of the points up to `radius` from it, in order: `matches` for host
  /// ranges, `array_matches` for others. Blocks.
  [[nodiscard]] std::vector<row> within(const point_type& query, double radius) const {
    return inner_.list_one({query.data(), nullptr, radius});
  }
  template <detail::point_batch<point_type> Points = braced,
            detail::radius_source<T> Radii = std::initializer_list<T>>
  [[nodiscard]] auto within(Points&& queries, Radii&& radius) const {
    return list<on_device<Points>>({shown_batch(context(), queries).shown, radii(radius)});
  }

  /// For each query, their number. A part of the tree that lies wholly inside is counted at once.
  [[nodiscard]] std::uint32_t count_within(const point_type& query, double radius) const {
    return inner_.count_one({query.data(), nullptr, radius});
  }
  template <detail::point_batch<point_type> Points = braced,
            detail::radius_source<T> Radii = std::initializer_list<T>,
            detail::point_output<std::uint32_t, Points, point_type>... Out>
  requires(sizeof...(Out) <= 1) auto count_within(Points&& queries, Radii&& radius,
                                                  Out&&... out) const {
    return count<on_device<Points>>({shown_batch(context(), queries).shown, radii(radius)}, out...);
  }

  /// Each pair of its own points up to `radius` apart, once, with the lower row on the left.
  [[nodiscard]] row_pairs pairs_within(double radius) const { return pairs<false>(radius); }
  [[nodiscard]] array_row_pairs device_pairs_within(double radius) const {
    return pairs<true>(radius);
  }

  /// As `within`, for closed boxes. A corner may be infinite, and a reversed box meets nothing. On
  /// an axis that wraps, a box may run past the end, as from 170 to 190 degrees east.
  [[nodiscard]] std::vector<row> in_box(const point_type& low, const point_type& high) const {
    return inner_.list_one({low.data(), high.data(), 0});
  }
  template <detail::point_batch<point_type> Lows = braced,
            detail::point_batch<point_type> Highs = braced>
  [[nodiscard]] auto in_box(Lows&& lows, Highs&& highs) const {
    return list<on_device<Lows>>(
        {shown_batch(context(), lows).shown, shown_batch(context(), highs).shown});
  }

  [[nodiscard]] std::uint32_t count_in_box(const point_type& low, const point_type& high) const {
    return inner_.count_one({low.data(), high.data(), 0});
  }
  template <detail::point_batch<point_type> Lows = braced,
            detail::point_batch<point_type> Highs = braced,
            detail::point_output<std::uint32_t, Lows, point_type>... Out>
  requires(sizeof...(Out) <= 1) auto count_in_box(Lows&& lows, Highs&& highs, Out&&... out) const {
    return count<on_device<Lows>>(
        {shown_batch(context(), lows).shown, shown_batch(context(), highs).shown}, out...);
  }

  [[nodiscard]] std::size_t size() const noexcept { return inner_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The device memory held.
  [[nodiscard]] std::size_t bytes() const noexcept { return inner_.bytes(); }
  [[nodiscard]] const copse::context& context() const { return inner_.owner(); }
  /// With a period for each axis, as `T` holds it, or with none.
  [[nodiscard]] const point_index_options& options() const { return inner_.options(); }
  [[nodiscard]] point_index clone() const { return point_index(inner_.clone()); }
  /// Reads the whole index on the host, and throws `error` if an invariant is broken.
  void verify() const { inner_.verify(); }

  /// Writes the points and the options. An old file is replaced atomically.
  void save(const std::filesystem::path& path) const { inner_.save(path); }
  /// Throws `file_error` if the file is cut, damaged, foreign, newer or of other points.
  [[nodiscard]] static point_index load(const copse::context& device,
                                        const std::filesystem::path& path) {
    return point_index(detail::any_points::load(device, path, detail::key_type_of<T>().first, D));
  }

 private:
  friend detail::internals;
  explicit point_index(detail::any_points untyped) : inner_(std::move(untyped)) {}
  [[nodiscard]] detail::argument as_argument() const { return inner_.as_argument(); }

  static const detail::coordinates& with_axes(const detail::coordinates& points) {
    detail::check_axes(points, D, "points");
    return points;
  }

  template <class Radii>
  decltype(detail::point_ranges::extent) radii(Radii& given) const {
    if constexpr (std::is_arithmetic_v<Radii>) {
      return static_cast<double>(given);
    } else {
      return detail::as_column(context(), given);
    }
  }

  template <class Element, bool OnDevice>
  [[nodiscard]] auto room(std::size_t count) const {
    return detail::uninitialized_result<Element, OnDevice>(context(), count);
  }

  /// Puts the result in `made`.
  template <bool OnDevice, class Rows>
  detail::row_room room_in(Rows& made) const {
    return [&](std::size_t count) {
      made = room<row, OnDevice>(count);
      return detail::output_of<row>(made);
    };
  }

  template <bool OnDevice>
  auto find_nearest(const detail::coordinates* queries, std::size_t k, double max_distance) const {
    const detail::planned_copies copies({.on_host = OnDevice ? 0 : sizeof(row) + sizeof(T),
                                         .on_device = OnDevice ? sizeof(row) + sizeof(T) : 0});
    const std::size_t count = inner_.neighbour_count(queries, k);
    std::conditional_t<OnDevice, array_neighbour_list<T>, neighbour_list<T>> found{
        room<row, OnDevice>(count), room<T, OnDevice>(count)};
    inner_.nearest(queries, k, max_distance, detail::output_of<row>(found.rows),
                   detail::output_of<T>(found.distances));
    return found;
  }

  template <bool OnDevice, class... Out>
  auto count(const detail::point_ranges& ranges, Out&... out) const {
    if constexpr (sizeof...(out) == 1) {
      return inner_.count(ranges, detail::output_of<std::uint32_t>(out...));
    } else {
      auto counts = room<std::uint32_t, OnDevice>(inner_.range_count(ranges));
      inner_.count(ranges, detail::output_of<std::uint32_t>(counts));
      return counts;
    }
  }

  template <bool OnDevice>
  [[nodiscard]] auto list(const detail::point_ranges& ranges) const {
    const detail::planned_copies copies(
        {.on_host = OnDevice ? 0 : sizeof(row), .on_device = OnDevice ? sizeof(row) : 0});
    std::conditional_t<OnDevice, array_matches, matches> found{
        room<std::uint64_t, OnDevice>(inner_.range_count(ranges) + 1), room<row, OnDevice>(0)};
    inner_.list(ranges, detail::output_of<std::uint64_t>(found.offsets),
                room_in<OnDevice>(found.rows));
    return found;
  }

  template <bool OnDevice>
  [[nodiscard]] auto pairs(double radius) const {
    const detail::planned_copies copies(
        {.on_host = OnDevice ? 0 : 2 * sizeof(row), .on_device = OnDevice ? 2 * sizeof(row) : 0});
    std::conditional_t<OnDevice, array_row_pairs, row_pairs> found{room<row, OnDevice>(0),
                                                                   room<row, OnDevice>(0)};
    inner_.pairs(radius, room_in<OnDevice>(found.left), room_in<OnDevice>(found.right));
    return found;
  }

  detail::any_points inner_;
};

}  // namespace copse

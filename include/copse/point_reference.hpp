#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include <copse/point.hpp>
#include <copse/results.hpp>

namespace copse {

/// The oracle for `point_index`: compares each query with every point, on one core, by the standard
/// library alone. It checks no input. Its answers have the same bits, but for the distances of
/// `great_circle`, which it computes in `long double`.
template <class T, std::size_t D>
requires detail::point_shape<T, D>
class point_reference {
  static constexpr T infinity = std::numeric_limits<T>::infinity();

 public:
  using point_type = point<T, D>;
  using points = std::span<const point_type>;

  explicit point_reference(points given, const point_index_options& options = {})
      : metric_(options.metric) {
    const std::vector<double>& period = options.period;
    for (std::size_t axis = 0; axis < D; ++axis) {
      periods_[axis] = period.empty() ? infinity : static_cast<T>(period[axis % period.size()]);
    }
    if (metric_ == metric::great_circle) {
      periods_.back() = 360;
    }
    for (const point_type& one : given) {
      points_.push_back(wrapped(one));
    }
  }

  [[nodiscard]] neighbour_list<T> nearest(points queries, std::size_t k = 1,
                                          double max_distance = infinity) const {
    neighbour_list<T> found;
    for (const point_type& query : queries) {
      add_nearest(around(query, max_distance), k, found);
    }
    return found;
  }

  [[nodiscard]] neighbour_list<T> neighbours(std::size_t k) const {
    neighbour_list<T> found;
    for (std::size_t own = 0; own < points_.size(); ++own) {
      std::vector<candidate> others = around(points_[own], infinity);
      std::erase_if(others, [&](const candidate& one) { return one.second == own; });
      add_nearest(std::move(others), k, found);
    }
    return found;
  }

  [[nodiscard]] matches within(points queries, double radius) const {
    matches found{{0}, {}};
    for (const point_type& query : queries) {
      for (const candidate& one : around(query, radius)) {
        found.rows.push_back(one.second);
      }
      found.offsets.push_back(found.rows.size());
    }
    return found;
  }

  [[nodiscard]] matches in_box(points lows, points highs) const {
    matches found{{0}, {}};
    for (std::size_t box = 0; box < lows.size(); ++box) {
      for (std::size_t i = 0; i < points_.size(); ++i) {
        if (is_in_box(points_[i], lows[box], highs[box])) {
          found.rows.push_back(static_cast<row>(i));
        }
      }
      found.offsets.push_back(found.rows.size());
    }
    return found;
  }

  /// From a query to the point of a row.
  [[nodiscard]] T distance(const point_type& query, row to) const {
    return between(wrapped(query), points_.at(to));
  }

 private:
  using candidate = std::pair<T, row>;

  [[nodiscard]] point_type wrapped(point_type place) const {
    for (std::size_t axis = 0; axis < D; ++axis) {
      const T period = periods_[axis];
      T& value = place[axis];
      if (period != infinity && metric_ == metric::great_circle) {
        value = std::remainder(value, period);
        value = value == 180 ? -180 : value;
      } else if (period != infinity) {
        value = std::fmod(value, period);
        value = value < 0 ? std::fmod(value + period, period) : value;
      }
    }
    return place;
  }

  [[nodiscard]] T between(const point_type& one, const point_type& other) const {
    point_type gaps;
    T total = 0;
    for (std::size_t axis = 0; axis < D; ++axis) {
      const T direct = std::abs(one[axis] - other[axis]);
      gaps[axis] = direct > periods_[axis] - direct ? periods_[axis] - direct : direct;
      total += gaps[axis];
    }
    const T largest = std::ranges::max(gaps);
    return metric_ == metric::great_circle ? arc(one[0], other[0], gaps.back())
           : metric_ == metric::manhattan  ? total
           : metric_ == metric::chebyshev  ? largest
                                           : hypotenuse(gaps, largest);
  }

  /// Scaled by a power of two, so that no square that counts leaves the range of `T`.
  static T hypotenuse(const point_type& gaps, T largest) {
    const bool is_moderate = largest > static_cast<T>(1e-9) && largest < static_cast<T>(1e9);
    const int exponent =
        is_moderate || largest == 0 || largest == infinity ? 0 : std::ilogb(largest);
    T total = 0;
    for (const T gap : gaps) {
      const T scaled = exponent == 0 ? gap : std::ldexp(gap, -exponent);
      // Or a compiler might fuse the product with the sum.
      const volatile T square = scaled * scaled;
      total += square;
    }
    return exponent == 0 ? std::sqrt(total) : std::ldexp(std::sqrt(total), exponent);
  }

  /// By the chords from one place to the other, and to the other's antipode.
  static T arc(long double latitude, long double other, long double east) {
    const auto sine = [](long double degrees) {
      return std::sin(degrees * std::numbers::pi_v<long double> / 180);
    };
    const long double widths =
        std::sqrt(sine(90 - std::abs(latitude)) * sine(90 - std::abs(other)));
    const long double near = std::hypot(sine((latitude - other) / 2), widths * sine(east / 2));
    const long double far = std::hypot(sine((latitude + other) / 2), widths * sine(90 - east / 2));
    return static_cast<T>(2 * 6'371'008.8L * std::atan2(near, far));
  }

  /// By row.
  [[nodiscard]] std::vector<candidate> around(const point_type& query, double radius) const {
    std::vector<candidate> found;
    if (std::ranges::all_of(query, [](T value) { return std::isfinite(value); })) {
      const point_type place = wrapped(query);
      for (std::size_t i = 0; i < points_.size(); ++i) {
        if (const T apart = between(place, points_[i]); apart <= radius) {
          found.emplace_back(apart, static_cast<row>(i));
        }
      }
    }
    return found;
  }

  static void add_nearest(std::vector<candidate> all, std::size_t k, neighbour_list<T>& found) {
    all.resize(std::max(all.size(), k), {infinity, npos});
    std::partial_sort(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(k), all.end());
    for (std::size_t i = 0; i < k; ++i) {
      found.distances.push_back(all[i].first);
      found.rows.push_back(all[i].second);
    }
  }

  [[nodiscard]] bool is_in_box(const point_type& place, const point_type& low,
                               const point_type& high) const {
    const point_type from = wrapped(low);
    const point_type to = wrapped(high);
    for (std::size_t axis = 0; axis < D; ++axis) {
      const bool is_after = place[axis] >= from[axis];
      const bool is_before = place[axis] <= to[axis];
      const bool is_whole = periods_[axis] != infinity && high[axis] - low[axis] >= periods_[axis];
      if (!(low[axis] <= high[axis]) ||
          !(is_whole || (from[axis] > to[axis] ? is_after || is_before : is_after && is_before))) {
        return false;
      }
    }
    return true;
  }

  metric metric_;
  point_type periods_{};
  std::vector<point_type> points_;
};

}  // namespace copse

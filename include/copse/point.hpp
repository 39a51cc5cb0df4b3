#pragma once

// What a `point_index` and its reference take and give.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <copse/key.hpp>

namespace copse {

template <class T, std::size_t D>
using point = std::array<T, D>;

// kernels/copse/point_numbers.h repeats these values.
/// How the distance between two points is measured.
enum class metric : std::uint32_t {
  euclidean,
  /// The sum of the differences.
  manhattan,
  /// The largest difference.
  chebyshev,
  /// Of latitude and longitude in degrees: metres on a sphere with a radius of 6,371,008.8 m.
  great_circle,
};

struct point_index_options {
  copse::metric metric = copse::metric::euclidean;
  /// The length at which the axes wrap: none, one for all, or one for each. An axis with an
  /// infinite one does not wrap.
  std::vector<double> period{};

  friend bool operator==(const point_index_options&, const point_index_options&) = default;
};

/// Query `i` has the `k` elements from `i * k` on: nearest first, and of equal distances the lower
/// row first. Where it has fewer neighbours, the rest are `npos` and infinity.
template <class T>
struct neighbour_list {
  std::vector<row> rows;
  std::vector<T> distances;

  friend bool operator==(const neighbour_list&, const neighbour_list&) = default;
};

namespace detail {

inline constexpr std::size_t max_dimensions = 16;
inline constexpr std::size_t max_neighbours = 1024;

template <class T, std::size_t D>
concept point_shape =
    (std::same_as<T, float> || std::same_as<T, double>)&&D >= 1 && D <= max_dimensions;

}  // namespace detail
}  // namespace copse

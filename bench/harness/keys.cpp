#include "harness/keys.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <concepts>
#include <fstream>
#include <numbers>
#include <stdexcept>
#include <string_view>

#include <fmt/core.h>

#include "harness/parallel.hpp"
#include "harness/random.hpp"

namespace bench {
namespace {

/// A point of a piecewise linear quantile function: `share` of the keys lie below `value`.
struct knot {
  double share;
  double value;
};

/// Sigma 2, cut off `reach` standard deviations above the median.
std::vector<knot> lognormal_knots(double reach, double span) {
  constexpr int steps = 1 << 16;
  constexpr double sigma = 2;
  constexpr double lowest = -6;
  const auto below = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
  std::vector<knot> knots{{0, 0}};
  for (int step = 0; step < steps; ++step) {
    const double z = lowest + (reach - lowest) * step / steps;
    knots.push_back({below(z) / below(reach), span * std::exp(sigma * (z - reach))});
  }
  knots.push_back({1, span});
  return knots;
}

/// Each cluster lies anywhere in its own equal part of the span. Sizes vary by up to a half, so
/// that clusters do not line up with an index's equal-count ranges.
std::vector<knot> cluster_knots(std::size_t clusters, double total_extent, double span) {
  const auto count = static_cast<double>(clusters);
  std::vector<knot> knots;
  double share = 0;
  for (std::size_t i = 0; i < clusters; ++i) {
    const auto number = static_cast<double>(i);
    const double start =
        (number * span + random_fraction(stream::places, i) * (span - total_extent)) / count;
    knots.push_back({share, start});
    share = (number + 0.75 + random_fraction(stream::sizes, i) / 2) / count;
    knots.push_back({share, start + total_extent / count});
  }
  knots.back().share = 1;
  return knots;
}

std::vector<knot> knots_of(distribution shape, std::size_t count, unsigned bits) {
  // Leaves room to add each key's rank, which makes keys distinct, and for rounding.
  const double span = std::ldexp(1 - 0x1p-30, static_cast<int>(bits)) - static_cast<double>(count);
  // Tight is a thousandth of the key space, but with one free value a key where that is too few.
  const double tight = std::max(span / 1024, static_cast<double>(count));
  const std::size_t small_groups = std::max<std::size_t>(count / group_size, 1);
  switch (shape) {
    case distribution::lognormal:
      // With a longer tail, 32 bits would leave the bulk of the keys no gaps.
      return lognormal_knots(bits == 32 ? 3 : 6, span);
    case distribution::clusters:
      return cluster_knots(1024, tight, span);
    case distribution::small_clusters:
      return cluster_knots(small_groups, tight, span);
    case distribution::repeated:
      return cluster_knots(small_groups, 0, span);
    default:
      return {{0, 0}, {1, span}};
  }
}

template <class K>
K key_from(u64 value, distribution shape) {
  if constexpr (std::integral<K>) {
    return static_cast<K>(value);
  } else if (shape == distribution::uniform) {
    return {value, random_bits(stream::low_words, value)};
  } else {
    return {value >> 54, value};
  }
}

}  // namespace

template <class K>
void generate_keys(distribution shape, std::vector<K>& keys) {
  constexpr unsigned bits = sizeof(K) == 4 ? 32 : 64;
  const std::size_t count = keys.size();
  if (shape == distribution::sequential || shape == distribution::multiples) {
    const auto spare_bits = bits - static_cast<unsigned>(std::bit_width(count - 1));
    const unsigned shift = shape == distribution::multiples ? spare_bits : 0;
    parallel_fill(keys, [&](u64 rank) { return key_from<K>(rank << shift, shape); });
    return;
  }

  if (shape == distribution::pareto) {
    // Below 1 the gaps have no mean, so a few of them span most of any stretch of keys.
    constexpr double alpha = 0.6;
    u64 time = 0;
    for (std::size_t rank = 0; rank < count; ++rank) {
      time += static_cast<u64>(std::pow(random_fraction(stream::gaps, rank), -1 / alpha));
      keys[rank] = key_from<K>(time, shape);
    }
    return;
  }

  const std::vector<knot> knots = knots_of(shape, count, bits);
  // Running sums of exponential gaps, scaled to an interval, are sorted uniform draws from it.
  parallel_pieces(count, std::size_t{1} << 16, [&](std::size_t first, std::size_t last) {
    std::vector<double> sums(last - first + 1);
    double total = 0;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      total -= std::log(static_cast<float>(random_fraction(stream::gaps, first + i)));
      sums[i] = total;
    }
    const double start = static_cast<double>(first) / static_cast<double>(count);
    const double end = static_cast<double>(last) / static_cast<double>(count);
    const double scale = (end - start) / total;
    auto high = std::partition_point(knots.begin(), knots.end(),
                                     [&](const knot& point) { return point.share <= start; });
    for (std::size_t rank = first; rank < last; ++rank) {
      const double share = std::min(start + sums[rank - first] * scale, end);
      while (high->share < share) {
        ++high;
      }
      const knot& low = high[-1];
      const double slope = (high->value - low.value) / (high->share - low.share);
      const auto value =
          static_cast<u64>(std::min(low.value + (share - low.share) * slope, high->value));
      keys[rank] = key_from<K>(shape == distribution::repeated ? value : value + rank, shape);
    }
  });
}

template void generate_keys(distribution, std::vector<u32>&);
template void generate_keys(distribution, std::vector<u64>&);
template void generate_keys(distribution, std::vector<u128>&);

std::vector<u32> read_ip_keys(const std::string& path) {
  std::ifstream file(path);
  std::vector<u32> keys;
  std::string line;
  for (std::size_t number = 1; std::getline(file, line); ++number) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    const std::size_t start = line.find_first_not_of(
        " \t\r", line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    if (start == std::string::npos || line[start] == '#') {
      continue;
    }
    const auto parsed =
        std::from_chars(&line[start], line.data() + line.size(), keys.emplace_back());
    if (parsed.ec != std::errc{} || *parsed.ptr != ',') {
      throw std::runtime_error(fmt::format(
          "{}:{}: expected first,last,country with 32-bit decimal addresses, but found '{:.60}'",
          path, number, line));
    }
  }
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  if (keys.size() < 2) {
    throw std::runtime_error(fmt::format("{}: could not read at least two address ranges", path));
  }
  return keys;
}

}  // namespace bench

#pragma once

// What is made beside an index for one batch of hard queries, and dropped after it.

#include <cstddef>

#include "index/point_index/point_batches.hpp"

namespace copse::detail {

/// What so many queries of a piece, `step` apart, have met in a trial.
struct point_trial {
  std::size_t count;
  std::size_t step;
  /// As `trials` in kernels/index/point_index/point_nearest.cl.
  region outcomes;
  /// The mean.
  double effort = 0;
};

/// The size of `flat` in kernels/index/point_index/point_flats.h, which checks it. It is 0 for a
/// metric or a dimension that has no flats.
std::size_t flat_bytes(const point_core& index);

/// The flats and the layers of kernels/index/point_index/point_thorough.h.
struct thorough_aids {
  /// Makes only the flats.
  explicit thorough_aids(const point_core& index);

  /// Needs all the index's `points` in the order of their rows.
  void add_layers(const point_core& index, const region& points);

  /// As that of `query_piece`, but by the leaves of the queries' feet on the flats.
  [[nodiscard]] query_order in_order(const point_core& index, const query_piece& asked) const;

  /// Null if `flat_bytes` is 0.
  region flats;
  region layers;
};

/// A tree of the first point at each place: see kernels/index/point_index/point_twins.cl.
class distinct_places {
 public:
  /// Whether many of the trial's queries have met equal points. Both of these need all the index's
  /// `points` in the order of their rows, and block.
  static bool would_help(const query_piece& asked, const region& points, const point_trial& trial);
  distinct_places(const point_core& index, const region& points);

  /// From the k `nearest` places of so many queries, which it overwrites, writes the nearest
  /// points.
  event spread(const region& nearest, const region& lengths, std::size_t count, std::size_t k,
               const output_part& rows, const output_part& distances) const;

  point_core tree;
  /// Its points, in the order of their rows.
  region places;

 private:
  region first_rows_;
  region next_rows_;
};

}  // namespace copse::detail

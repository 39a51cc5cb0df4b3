#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/context_state.hpp"

namespace copse::detail {

/// How finely queries are ordered.
struct order_grain {
  /// By so many high bits of their leaves' numbers, in a pass for each eight.
  std::uint32_t bits;
  /// Up to so many of the bits that the leaves leave over order the queries outside all points by
  /// their direction and distance. Only work-items that run in step gain from that.
  std::uint32_t most_bearing_bits;
};

/// How a `point_index` is built and searched. None of this changes an answer.
struct point_tuning {
  explicit point_tuning(const context_state& state) {
    if (state.device().kind == device_kind::cpu) {
      leaf_samples = 4;
      lanes = 32;
      located_abreast = 8;
      queries_per_item = 32;
      search_group = 4;
      order = thorough_order = {16, 0};
      most_listed = 32;
      least_tried_queries = std::size_t{1} << 13;
      tried_queries = 64;
      aid_effort = 8;
      shared_count_bits = 9;
      most_range_parts = 4096;
      most_giants = 64;
      list_team = 1;
    }
  }

  /// The mean size of a leaf is at most this, and more than half of it. With half as much, an
  /// H100 searches about as fast, and takes a third longer to build.
  std::size_t leaf_points = 48;

  /// The points by which a work-group splits a node. With their rows they fit 16 KiB of local
  /// memory. This and the next two are powers of two.
  std::size_t node_samples = 1024;
  /// Of those, how many there are for each node that a round makes, and for each leaf. The sizes
  /// of these vary by about one in the square root of that.
  std::size_t round_samples = 64;
  std::size_t leaf_samples = 16;
  /// Enough points to tell which axis of a node is the widest.
  std::size_t surveyed = 16;
  /// Points that a work-item takes down the tree together. A GPU has other work-items for that.
  std::size_t located_abreast = 1;

  /// Fewer queries find their leaves themselves, since ordering them takes ten more launches.
  std::size_t least_ordered_queries = std::size_t{1} << 14;
  order_grain order{24, 6};
  /// For a thorough search, one more pass costs little.
  order_grain thorough_order{32, 14};
  /// Points that are measured together: one read of a GPU, and a few vectors of a CPU.
  std::size_t lanes = 4;
  /// A CPU's work-item asks for the next queries' memory while it searches.
  std::size_t queries_per_item = 1;
  /// Work-groups hold their place until their slowest search ends, so they are small.
  std::size_t search_group = 64;
  /// Up to so many neighbours are kept in order in registers, or half as many of doubles; and more
  /// in a heap in memory. For 64, the heap takes an H100 2.6 times as long.
  std::size_t most_listed = 64;

  /// Of a batch of so many or more, `tried_queries` are searched first, to learn their effort: the
  /// nodes that they open and the points that they offer. That takes a launch and a wait.
  std::size_t least_tried_queries = std::size_t{1} << 19;
  std::size_t tried_queries = 256;
  /// Among uniform points in three dimensions, the effort is about 5, and 4 for each neighbour.
  /// Queries are hard if they take more than these, which double with each further dimension.
  double easy_effort = 30;
  double easy_effort_per_neighbour = 10;
  /// A trial stops at so many times that effort, since the device waits for the slowest.
  double most_tried_efforts = 32;
  /// What helps hard queries takes about as long to make as this effort for each point.
  double aid_effort = 30;
  /// Each layer of a thorough search has one in so many of the next one's points.
  std::size_t layer_ratio = 8;

  /// A short batch of balls or boxes is cut into up to so many searches, which fill the device.
  std::size_t most_range_parts = std::size_t{1} << 16;
  /// In a long batch, a range is cut like that if it has more than one in `most_giants` of all the
  /// matches, and more than `most_lone_matches`.
  std::size_t most_giants = 1024;
  std::size_t most_lone_matches = 4096;
  /// A count that opens too many nodes is cut into 2^`shared_count_bits` pieces. The limit is
  /// `most_lone_effort`, or the number of ranges divided by `ranges_per_lone_effort` if that is
  /// more. In a long batch, the other ranges keep the device busy while a slow count goes on.
  std::size_t most_lone_effort = 512;
  std::size_t ranges_per_lone_effort = 8192;
  std::uint32_t shared_count_bits = 11;
  /// Matches of a query are ordered by counting the lower ones, unless they are more than this.
  std::size_t most_counted_matches = 512;
  /// The work-items that order one query's matches.
  std::size_t list_team = 16;
};

}  // namespace copse::detail

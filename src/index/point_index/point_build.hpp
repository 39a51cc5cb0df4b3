#pragma once

#include <cstddef>
#include <cstdint>

#include "algorithms/sort.hpp"
#include "index/point_index/point_core.hpp"

namespace copse::detail {

/// Fills the index from `count` sound points, as `read_points` gives them. Gives its memory.
region build_points(point_core& index, const region& points, std::size_t count);

/// The leaf of each query, followed by `bearing_bits`, as a word; and its number as a row.
struct query_order {
  word_entries entries;
  std::uint32_t bearing_bits = 0;
};

/// They are about in the order of their words.
query_order ordered_by_leaf(const point_core& index, const region& queries, std::size_t count,
                            order_grain grain);

}  // namespace copse::detail

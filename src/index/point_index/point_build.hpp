#pragma once

#include <cstddef>

#include "algorithms/sort.hpp"
#include "index/point_index/point_core.hpp"

namespace copse::detail {

/// Fills the index from `count` sound points, as `read_points` gives them.
void build_points(point_core& index, const region& points, std::size_t count);

/// The leaf of each query, followed by `bearing_bits`, as a word; and its number as a row. They are
/// about in the order of the words.
word_entries ordered_by_leaf(const point_core& index, const region& queries, std::size_t count);

}  // namespace copse::detail

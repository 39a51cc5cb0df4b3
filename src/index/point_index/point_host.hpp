#pragma once

// What the host does with a `point_index` by itself, by the functions that kernels use.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "index/point_index/point_core.hpp"

namespace copse::detail {

void nearest_on_host(const point_core& index, const void* query, std::size_t k, double max_distance,
                     row* rows, void* distances);

/// The number of points in the range. Unless `rows` is null, it gets them, in order.
std::uint32_t collect_on_host(const point_core& index, const point_range& range,
                              std::vector<row>* rows);

void verify_points(const point_core& index);

}  // namespace copse::detail

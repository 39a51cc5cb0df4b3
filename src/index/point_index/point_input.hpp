#pragma once

// Brings users' points to the device, with each one's coordinates in a row.

#include <cstddef>
#include <span>
#include <string_view>

#include "algorithms/convert.hpp"
#include "index/point_index/point_core.hpp"
#include "memory/region.hpp"

namespace copse::detail {

/// The rows from `first` on.
struct point_piece {
  std::size_t first;
  std::size_t count;
};

/// Throws unless they are numbers of one length and of this context. A message calls them `what`.
void check_numbers_of(const point_core& index, std::span<const column> columns, const char* what);

/// The same, and unless they have the index's axes.
void check_points(const point_core& index, const coordinates& points, const char* what);

/// A piece of checked points in the index's type, with NaN for a null. A number that the type lacks
/// is rounded that `way`, or is a `usage_error`. With `in_place`, the result may be the host's own
/// memory, of which one kernel can take only one.
region read_points(const point_core& index, const coordinates& points, point_piece piece,
                   rounding way, bool in_place, std::string_view what);

/// These are the bits of `find_faults` in kernels/index/point_index/point_input.cl.
enum class point_fault : std::uint32_t { not_finite, latitude, radius };

/// Throws `usage_error`, which names the row, if a piece has one of these faults. Blocks.
void refuse_faults(const point_core& index, const region& numbers, point_piece piece,
                   std::initializer_list<point_fault> faults, std::string_view noun);

[[noreturn]] void refuse_latitude(std::string_view of);

/// The same points within the periods of the index, whose header has been written.
region wrapped_points(const point_core& index, const region& points, std::size_t count);

/// A piece of the index's own points; or if `by_axis`, each axis of them in turn.
region own_points(const point_core& index, point_piece piece, bool by_axis = false);

}  // namespace copse::detail

#pragma once

// The windows of a timeline's places, as in kernels/table/windows.cl.

#include <cstdint>
#include <optional>
#include <string_view>

#include "algorithms/select.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

kernel windows_kernel(const context& device, std::string_view name);

struct window_span {
  /// As `most_apart` gives it for the type of the times.
  std::uint64_t length = 0;
  scalar times = scalar::u64;
  bool includes_start = true;
  bool includes_end = true;
};

/// For each place, the first place of its window and the end, as a pair of `uint32`. With the
/// default span, those of its ties. Only enqueues.
region window_bounds(const timeline& line, const window_span& span = {});

/// The two parts of a selection of places, for a kernel; or two null pointers.
struct marked_places {
  explicit marked_places(const context& device) : marks(device), before(device) {}
  /// Blocks.
  marked_places(const region& flags, std::size_t size);

  region marks;
  region before;
};

/// For each row, as `int64`, the places of its window that are not `skipped`.
shared_column counts_in(const timeline& line, const region& bounds, const marked_places& skipped);

}  // namespace copse::detail

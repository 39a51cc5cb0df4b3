#pragma once

// Which memory to copy for a tensor that is not contiguous. All sizes count elements.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace copse::detail {

struct axis {
  std::uint64_t size;
  /// It may be zero or negative.
  std::int64_t stride;
};

/// Equal stretches of a tensor's memory, which hold all its elements and little else.
struct tensor_runs {
  /// No two runs may start further apart than `largest_pitch`.
  tensor_runs(std::vector<axis> layout, std::size_t largest_pitch);

  /// Whether the runs, end to end, are the elements in order.
  [[nodiscard]] bool are_in_order() const;

  /// How far the tensor's first element lies after the start of the first run.
  std::size_t lead = 0;
  std::size_t length = 0;
  std::size_t count = 1;
  std::size_t pitch = 0;
  /// Once the runs lie end to end: the tensor's layout, and its first element.
  std::vector<axis> axes;
  std::size_t first = 0;
};

}  // namespace copse::detail

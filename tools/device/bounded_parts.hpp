#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tools {

/// Calls `fetch(first, size)` on runs of queries, given how many matches each has. A batch can have
/// billions of matches, so a run ends once it has about four million, whose rows take 16 MiB.
template <class Fetch>
void in_bounded_parts(const std::vector<std::uint32_t>& counts, Fetch fetch) {
  constexpr std::size_t most_matches = std::size_t{1} << 22U;
  for (std::size_t first = 0, end = 0; first < counts.size(); first = end) {
    for (std::size_t total = 0; end < counts.size() && total < most_matches; ++end) {
      total += counts[end];
    }
    fetch(first, end - first);
  }
}

}  // namespace tools

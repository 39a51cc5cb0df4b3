#pragma once

#include <cstddef>
#include <functional>

namespace bench {

/// Calls `work(first, last)` on all cores, for pieces of `[0, count)` that start at multiples of
/// `piece`. The threads outlive the call, so a short one pays no start-up. Rethrows a failure.
void parallel_pieces(std::size_t count, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& work);

/// Sets `out[i] = value_at(i)` for every element, on all cores.
void parallel_fill(auto& out, const auto& value_at) {
  parallel_pieces(out.size(), std::size_t{1} << 16, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      out[i] = value_at(i);
    }
  });
}

std::size_t thread_count();

}  // namespace bench

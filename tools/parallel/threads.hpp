#pragma once

#include <cstddef>
#include <functional>

namespace tools {

/// The cores that this process may use.
std::size_t usable_cores();

/// Calls `work(i)` for each `i` below `count`, on up to `threads` threads, of which this is one.
/// `work` must not throw.
void side_by_side(std::size_t count, const std::function<void(std::size_t)>& work,
                  std::size_t threads = usable_cores());

}  // namespace tools

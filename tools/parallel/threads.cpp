#include "parallel/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

namespace tools {

std::size_t usable_cores() {
  // More would only wait for the one thread that writes, each with a block in memory.
  constexpr int most = 32;
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return static_cast<std::size_t>(known ? std::min(CPU_COUNT(&allowed), most) : most);
}

void side_by_side(std::size_t count, const std::function<void(std::size_t)>& work,
                  std::size_t threads) {
  std::atomic<std::size_t> next = 0;
  const auto serve = [&] {
    for (std::size_t i = 0; (i = next++) < count;) {
      work(i);
    }
  };
  std::vector<std::jthread> others;
  try {
    while (others.size() + 1 < std::min(threads, count)) {
      others.emplace_back(serve);
    }
  } catch (const std::system_error&) {
    // The process may start no more threads. The work only takes longer.
  }
  serve();
}

}  // namespace tools

#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

namespace bench {

struct measurement {
  /// The time of each call.
  std::vector<double> seconds;
  /// The queries, or the keys of a build or edit, in one call.
  std::size_t items = 0;
  /// The memory of the container, or 0 for a peer.
  std::size_t bytes = 0;
  /// The number of keys in it.
  std::size_t keys = 0;
};

/// By the host's clock. `call` must wait for its work.
inline double seconds_of(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// After one call to warm up, times at least three, and more if they are short.
/// `prepare` runs before each, and is not timed.
inline std::vector<double> time_calls(
    const std::function<void()>& call, const std::function<void()>& prepare = [] {}) {
  constexpr double enough_seconds = 0.03;
  constexpr std::size_t most_calls = 101;
  prepare();
  call();
  std::vector<double> seconds;
  double total = 0;
  while (seconds.size() < 3 || (total < enough_seconds && seconds.size() < most_calls)) {
    prepare();
    total += seconds.emplace_back(seconds_of(call));
  }
  return seconds;
}

/// For work that starts afresh each time: three calls, or fewer if they take seconds.
/// `timed_call` gives the time of the part that counts.
inline std::vector<double> time_cold_calls(const std::function<double()>& timed_call) {
  constexpr double enough_seconds = 3;
  std::vector<double> seconds;
  for (double total = 0; seconds.size() < 3 && total < enough_seconds;) {
    total += seconds.emplace_back(timed_call());
  }
  return seconds;
}

}  // namespace bench

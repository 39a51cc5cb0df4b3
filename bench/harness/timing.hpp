#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <functional>
#include <map>
#include <string>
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
  /// What only some benchmarks measure, by a name that ends in the unit.
  std::map<std::string, double> counters{};
};

inline double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// By the host's clock. `call` must wait for its work.
inline double seconds_of(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A `seconds_of` that also keeps the CPU time of all the process's threads.
class cpu_stopwatch {
 public:
  double seconds_of(const std::function<void()>& call) {
    const std::clock_t start = std::clock();
    const double elapsed = bench::seconds_of(call);
    cpu_seconds_.push_back(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    return elapsed;
  }

  void report(measurement& result) const {
    result.counters["cpu_ms"] = median_of(cpu_seconds_) * 1e3;
  }

 private:
  std::vector<double> cpu_seconds_;
};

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

#pragma once

#include <chrono>
#include <string_view>
#include <utility>
#include <vector>

namespace tools {

/// Adds up where a program's time goes.
class phase_clock {
 public:
  /// Charges the time since the last lap, or since construction, to `phase`, a string literal.
  void lap(std::string_view phase);
  /// Writes "seconds: read 0.031, stream 0.120, total 0.151; meanwhile search 0.050, write 0.020"
  /// to stderr.
  void report(std::chrono::duration<double> searching) const;

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  std::vector<std::pair<std::string_view, double>> seconds_;
};

}  // namespace tools

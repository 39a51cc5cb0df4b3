#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "reporting/console.hpp"

namespace tools {

/// What `--check` has compared so far. Safe from many threads.
class answer_check {
 public:
  /// Throws unless the device's answers are the CPU's.
  template <class Answer>
  void compare(const std::vector<Answer>& device, const std::vector<Answer>& cpu) {
    const auto [ours, theirs] = std::mismatch(device.begin(), device.end(), cpu.begin(), cpu.end());
    count_ += static_cast<std::size_t>(ours - device.begin());
    if (ours != device.end() || theirs != cpu.end()) {
      throw std::runtime_error("check failed: the device and the CPU differ after " +
                               std::to_string(count_) + " answers");
    }
  }

  void report() const {
    write_note("check passed: " + std::to_string(count_) + " answers equal the CPU's");
  }

 private:
  std::atomic<std::size_t> count_ = 0;
};

}  // namespace tools

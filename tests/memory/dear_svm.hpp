#pragma once

#include <cstddef>

#include <copse/context.hpp>

#include "driver/strict_driver.hpp"
#include "harness/test_device.hpp"

namespace copse::test {

/// A new context on the test device, in which memory starts in plain buffers.
class dear_svm {
  static strict::pose as_nvidia() {
    strict::pose posed = strict::current_pose();
    posed.nvidia = true;
    return posed;
  }

  std::size_t number_ = test_device().device().number;
  std::size_t allocations_before_ = strict::held().allocations;
  strict::scoped_pose posed_{as_nvidia()};

 public:
  const context device{devices().at(number_)};

  /// The SVM allocations that the context has made.
  [[nodiscard]] std::size_t moves() const {
    return strict::held().allocations - allocations_before_;
  }
};

}  // namespace copse::test

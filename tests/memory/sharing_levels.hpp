#pragma once

#include <vector>

#include <copse/sharing.hpp>

#include "harness/test_device.hpp"

namespace copse::test {

/// The test device's levels at which guards wait and are checked.
inline std::vector<sharing> checked_levels() {
  std::vector<sharing> levels{sharing::coarse};
  if (test_device().device().fine_grained_svm) {
    levels.push_back(sharing::fine);
  }
  return levels;
}

inline std::vector<sharing> all_levels() {
  std::vector<sharing> levels = checked_levels();
  if (test_device().device().svm_atomics) {
    levels.push_back(sharing::atomic);
  }
  return levels;
}

}  // namespace copse::test

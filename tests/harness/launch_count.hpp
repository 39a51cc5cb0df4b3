#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "driver/strict_driver.hpp"

namespace copse::test {

/// How often a kernel has been launched since this was made, for a test that names a path.
class launch_count {
 public:
  explicit launch_count(std::string kernel) : kernel_(std::move(kernel)) {}

  std::size_t operator()() const { return strict::launches_of(kernel_) - before_; }

 private:
  std::string kernel_;
  std::size_t before_ = strict::launches_of(kernel_);
};

}  // namespace copse::test

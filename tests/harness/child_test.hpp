#pragma once

#include <sys/types.h>

#include <string>

#include "harness/scratch_folder.hpp"

namespace copse::test {

/// Runs one test of this program, usually a hidden one, in a process of its own that inherits the
/// environment.
class child_test {
 public:
  struct outcome {
    int status;  ///< As a shell gives it.
    std::string output;
  };

  explicit child_test(std::string test_name);

  /// Call it once.
  [[nodiscard]] outcome wait() const;

 private:
  scratch_folder folder_;
  pid_t process_ = 0;
};

}  // namespace copse::test

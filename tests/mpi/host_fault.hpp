#pragma once

#include <cstddef>

namespace copse::test {

/// Fails the `nth` allocation of 1 KiB or more that this thread makes from now, counting from 1.
class scoped_host_fault {
 public:
  explicit scoped_host_fault(std::size_t nth);
  scoped_host_fault(const scoped_host_fault&) = delete;
  scoped_host_fault& operator=(const scoped_host_fault&) = delete;
  ~scoped_host_fault();

  /// Whether there has been an `nth` call.
  [[nodiscard]] bool struck() const { return remaining_ == 0; }

 private:
  std::size_t remaining_;
};

}  // namespace copse::test

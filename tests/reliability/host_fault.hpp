#pragma once

#include <cstddef>

namespace copse::test {

/// Makes `operator new` throw at its `nth` call from now on this thread, counting from 1. Calls
/// from inside a driver do not count, since drivers cannot unwind.
class scoped_new_fault {
 public:
  /// Sets `struck` when it throws.
  scoped_new_fault(std::size_t nth, bool& struck);
  scoped_new_fault(const scoped_new_fault&) = delete;
  scoped_new_fault& operator=(const scoped_new_fault&) = delete;
  ~scoped_new_fault();
};

}  // namespace copse::test

#pragma once

#include <copse/context.hpp>

#include "runtime/tuning.hpp"

namespace copse::test {

/// The context that tests share, so that each program is built once. Keep no static copy of it, nor
/// of anything made from it: what outlives the last test counts as a leak.
const context& test_device();

/// Drops the shared context. The next `test_device()` makes a new one.
void release_test_device();

/// Changes a context's tuning until the end of the scope:
/// `scoped_tuning tuned; tuned->staging_bytes = 64;`.
class scoped_tuning {
 public:
  explicit scoped_tuning(const context& device = test_device())
      : device_(device), saved_(detail::tuning_of(device)) {}
  scoped_tuning(const scoped_tuning&) = delete;
  scoped_tuning& operator=(const scoped_tuning&) = delete;
  ~scoped_tuning() { detail::tuning_of(device_) = saved_; }

  detail::tuning* operator->() const { return &detail::tuning_of(device_); }

 private:
  context device_;
  detail::tuning saved_;
};

}  // namespace copse::test

#pragma once

#include "harness/test_device.hpp"

namespace copse::test {

/// Changes the tuning that one part of the library has for itself, until the end of the scope.
template <class Tuning>
class scoped_layer_tuning {
 public:
  scoped_layer_tuning() = default;
  scoped_layer_tuning(const scoped_layer_tuning&) = delete;
  scoped_layer_tuning& operator=(const scoped_layer_tuning&) = delete;
  ~scoped_layer_tuning() { *operator->() = saved_; }

  Tuning* operator->() const { return &detail::tuning_of<Tuning>(test_device()); }

 private:
  Tuning saved_ = *operator->();
};

}  // namespace copse::test

#pragma once

#include <utility>

namespace copse::detail {

/// The one friend of the public classes, through which the library reaches what they hide.
struct internals {
  template <class T, class... Parts>
  static T make(Parts&&... parts) {
    return T(std::forward<Parts>(parts)...);
  }

  template <class T>
  static auto& of(T& object) {
    return object.inner_;
  }

  template <class Kernel, class... Parts>
  static auto launch(const Kernel& kernel, Parts&&... parts) {
    return kernel.launch(std::forward<Parts>(parts)...);
  }

  template <class T>
  static auto argument_of(T& object) -> decltype(object.as_argument()) {
    return object.as_argument();
  }
};

}  // namespace copse::detail

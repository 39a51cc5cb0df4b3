#pragma once

#include <utility>

namespace copse::detail {

/// Holds one of Arrow's structs, and releases it unless it has been moved on.
template <class Struct>
struct arrow_owner {
  arrow_owner() = default;
  /// Takes it over, if there is one.
  explicit arrow_owner(Struct* given) noexcept {
    if (given != nullptr && given->release != nullptr) {
      held = *given;
      given->release = nullptr;
    }
  }
  arrow_owner(arrow_owner&& other) noexcept : arrow_owner(&other.held) {}
  arrow_owner& operator=(arrow_owner&& other) noexcept {
    std::swap(held, other.held);
    return *this;
  }
  ~arrow_owner() {
    if (held.release != nullptr) {
      held.release(&held);
    }
  }

  void hand_over(Struct* target) noexcept { *target = std::exchange(held, {}); }

  Struct held{};
};

}  // namespace copse::detail

#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <copse/detail/exact.hpp>
#include <copse/detail/internals.hpp>
#include <copse/event.hpp>

namespace copse {

namespace detail {

struct extent {
  std::array<std::size_t, 3> sizes{1, 1, 1};
  unsigned dimensions = 0;
};

template <integer... Sizes>
extent extent_of(Sizes... sizes) {
  static_assert(sizeof...(sizes) >= 1 && sizeof...(sizes) <= 3, "a range has one to three sizes");
  extent result;
  ((result.sizes[result.dimensions++] = exact<std::size_t>(sizes, "work size")), ...);
  return result;
}

struct launch_request {
  extent global;
  extent local{};
  bool round_up = false;
  std::vector<event> after{};
  /// Null for the context's own queue.
  cl_command_queue queue = nullptr;
};

}  // namespace detail

/// The work-items of one launch. With a size of zero, the launch is checked but does nothing.
class ndrange {
 public:
  /// Exactly this many work-items, in one to three dimensions.
  template <detail::integer... Sizes>
  explicit ndrange(Sizes... sizes) : inner_{detail::extent_of(sizes...)} {}

  /// A copy with a fixed work-group size, which must divide an exact range. Without one, the size
  /// comes from the kernel's limits and from the local memory it needs.
  template <detail::integer... Sizes>
  [[nodiscard]] ndrange local(Sizes... sizes) const {
    ndrange copy = *this;
    copy.inner_.local = detail::extent_of(sizes...);
    return copy;
  }

  /// A copy that starts only after `earlier`. Work on one context is ordered without this. An
  /// event of another OpenCL context makes the call itself wait.
  [[nodiscard]] ndrange after(const event& earlier) const {
    ndrange copy = *this;
    copy.inner_.after.push_back(earlier);
    return copy;
  }

 private:
  friend detail::internals;
  detail::launch_request inner_;
};

/// At least this many work-items, rounded up to whole work-groups: the kernel must skip the rest.
template <detail::integer... Sizes>
[[nodiscard]] ndrange at_least(Sizes... sizes) {
  ndrange range(sizes...);
  detail::internals::of(range).round_up = true;
  return range;
}

}  // namespace copse

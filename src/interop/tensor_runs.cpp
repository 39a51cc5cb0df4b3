#include "interop/tensor_runs.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>
#include <utility>

namespace copse::detail {
namespace {

// CUDA copies one long run so much faster than many short ones that gaps are worth taking along.
constexpr std::size_t gap_factor = 4;

std::size_t step_of(axis one) { return static_cast<std::size_t>(std::abs(one.stride)); }

/// From the lowest element to the highest, along the axes that pass the test.
template <class Test>
std::size_t reach_of(std::span<const axis> axes, Test counts) {
  std::size_t reach = 0;
  for (const axis one : axes) {
    reach += counts(one) ? (one.size - 1) * step_of(one) : 0;
  }
  return reach;
}

bool goes_back(axis one) { return one.stride < 0; }

}  // namespace

tensor_runs::tensor_runs(std::vector<axis> layout, std::size_t largest_pitch) {
  if (std::ranges::count(layout, 0U, &axis::size) != 0) {
    return;
  }
  std::erase_if(layout, [](axis one) { return one.size == 1; });
  axes = layout;
  lead = reach_of(layout, goes_back);
  length = 1 + reach_of(layout, [](axis) { return true; });
  std::size_t cost = length;
  // The axes with this stride or a longer one go from run to run.
  for (const axis least : layout) {
    const auto is_outer = [&](axis one) { return step_of(one) >= step_of(least); };
    const std::size_t run = 1 + reach_of(layout, [&](axis one) { return !is_outer(one); });
    std::size_t apart = 0;
    for (const axis one : layout) {
      apart = is_outer(one) ? std::gcd(apart, step_of(one)) : apart;
    }
    if (least.stride == 0 || apart < run || apart > largest_pitch) {
      continue;
    }
    if (const std::size_t runs = reach_of(layout, is_outer) / apart + 1;
        gap_factor * run * runs < cost) {
      cost = gap_factor * run * runs;
      length = run;
      count = runs;
      pitch = apart;
      std::ranges::transform(layout, axes.begin(), [&](axis one) {
        const auto packed =
            one.stride / static_cast<std::int64_t>(apart) * static_cast<std::int64_t>(run);
        return axis{one.size, is_outer(one) ? packed : one.stride};
      });
    }
  }
  first = reach_of(axes, goes_back);
}

bool tensor_runs::are_in_order() const {
  std::int64_t expected = 1;
  return std::all_of(axes.rbegin(), axes.rend(), [&](axis one) {
    return one.stride == std::exchange(expected, expected * static_cast<std::int64_t>(one.size));
  });
}

}  // namespace copse::detail

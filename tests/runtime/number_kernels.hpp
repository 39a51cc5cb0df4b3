#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <copse/array.hpp>
#include <copse/kernel.hpp>

namespace copse::test {

using numbers = std::vector<std::uint32_t>;
using number_array = array<std::uint32_t>;

/// `first`, `first + 1` and so on.
inline numbers counting(std::size_t count, std::uint32_t first = 0) {
  numbers result(count);
  std::iota(result.begin(), result.end(), first);
  return result;
}

/// The least device work that shows what a kernel reads and writes.
class number_kernels {
 public:
  explicit number_kernels(const context& device) : number_kernels(program(device, source)) {}

  /// Adds to every element of an array or a slice.
  template <class Values>
  event add(Values&& values, std::uint32_t amount, const event& earlier = {}) const {
    return add_(at_least(values.size()).after(earlier), values, amount, values.size());
  }

  template <class From, class To>
  event copy(const From& from, To&& to) const {
    return copy_(at_least(from.size()), from, to, from.size());
  }

  /// The elements as the device has them, which a guard on them would not show.
  [[nodiscard]] numbers seen_in(const number_array& values) const {
    number_array seen(values.context(), values.size());
    copy(values, seen);
    return seen.to_vector();
  }

 private:
  static constexpr const char* source = R"(
      kernel void add(global uint* values, uint amount, ulong count) {
        if (get_global_id(0) < count) values[get_global_id(0)] += amount;
      }
      kernel void copy(global const uint* from, global uint* to, ulong count) {
        if (get_global_id(0) < count) to[get_global_id(0)] = from[get_global_id(0)];
      })";

  explicit number_kernels(const program& built) : add_(built, "add"), copy_(built, "copy") {}

  kernel add_;
  kernel copy_;
};

}  // namespace copse::test

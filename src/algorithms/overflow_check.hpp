#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <copse/data_type.hpp>

#include "memory/region.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {

/// Whether a sum of so many integers can pass 64 bits of their signedness.
constexpr bool sum_may_overflow(scalar type, std::size_t count) {
  return bytes_of(type) == 8 ? count != 0 : count > UINT32_MAX;
}

/// A flag that a kernel raises if a sum does not fit its type.
class overflow_check {
 public:
  overflow_check(const context& device, data_type of_sums)
      : type_(std::move(of_sums)), flag_(region::zeroed(device, 1, sizeof(std::uint32_t))) {}

  [[nodiscard]] const region& flag() const noexcept { return flag_; }
  /// Of a signed sum of 64 bits. NumPy reads the least `int64` among durations as NaT.
  [[nodiscard]] std::int64_t least() const noexcept {
    return type_.id() == type_id::duration ? -INT64_MAX : INT64_MIN;
  }
  /// Blocks, and throws `overflow_error`.
  void throw_if_raised() const;

 private:
  data_type type_;
  region flag_;
};

}  // namespace copse::detail

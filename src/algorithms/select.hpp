#pragma once

#include <cstddef>
#include <cstdint>

#include "launch/library_program.hpp"
#include "memory/region.hpp"

namespace copse::detail {

/// The rows whose flags have any bit of a mask, as in kernels/algorithms/select.h.
class selection {
 public:
  /// Waits to learn the size.
  selection(const region& flags, std::size_t count, std::size_t flag_bytes = 1,
            std::uint64_t mask = ~std::uint64_t{0});

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] const region& marks() const noexcept { return marks_; }
  [[nodiscard]] const region& starts() const noexcept { return starts_; }

  /// Writes the `size()` rows in order. Only enqueues.
  void list(const region& rows) const;

 private:
  library_program kernels_;
  std::size_t count_;
  region marks_;
  region starts_;
  std::size_t size_;
};

/// Writes the rows from 0 to `count - 1`. Only enqueues.
void count_up(const region& rows, std::size_t count);

}  // namespace copse::detail

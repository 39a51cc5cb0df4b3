#pragma once

#include <cstddef>

#include <copse/detail/buffer.hpp>
#include <copse/event.hpp>

#include "memory/region.hpp"

namespace copse::detail {

/// Where kernels write an output: in place if they can, or else in scratch.
class output_place {
 public:
  output_place(const context& device, output_column out, std::size_t element_bytes);

  [[nodiscard]] const region& memory() const noexcept { return memory_; }
  /// Takes what `written` has left in scratch to the output, which blocks if that is on the host.
  /// Gives an event for both.
  event finish(const event& written = {}) const;  // NOLINT(modernize-use-nodiscard)

 private:
  void* host_;
  std::size_t bytes_;
  /// Null if the output is on the host.
  region target_;
  region memory_;
};

/// The `count` elements of an output from `first` on.
output_column part_of(output_column out, std::size_t first, std::size_t count,
                      std::size_t element_bytes);

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <copse/event.hpp>

#include "column/shared_column.hpp"
#include "interop/tensor_runs.hpp"
#include "memory/region.hpp"

namespace copse::detail {

/// `out[i] = values[rows[i]]`, or `*fallback` past `size`. A null queue is the context's.
class gatherer {
 public:
  gatherer(region values, std::size_t size, std::size_t element_bytes, const void* fallback);

  event operator()(const region& rows, std::size_t count, const region& out,
                   cl_command_queue queue = nullptr) const;

 private:
  region values_;
  std::size_t size_;
  std::size_t element_bytes_;
  cl_ulong2 short_fallback_{};
  region long_fallback_;
};

/// The elements at those rows, on the device. Past the end, a number has the bits of `fallback`,
/// and a string is empty.
shared_column gathered(const context& device, const typed_column& elements,
                       const typed_column& rows, std::uint64_t fallback = 0);

/// The elements of a tensor that starts at element `first` of `values`, with the last axis varying
/// fastest.
buffer gather_strided(const region& values, std::size_t element_bytes, std::size_t first,
                      std::span<const axis> axes);

/// `out[rows[i]] = values[i]`.
void scatter(const region& values, const region& rows, std::size_t count, std::size_t element_bytes,
             const region& out);

/// Builds the kernel, for a caller that must know that a failure has written nothing.
void prepare_scatter(const context& device, std::size_t element_bytes);

}  // namespace copse::detail

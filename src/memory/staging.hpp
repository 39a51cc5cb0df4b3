#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include <copse/context.hpp>
#include <copse/event.hpp>

#include "memory/region.hpp"

namespace copse::detail {

struct host_input {
  const void* data;
  std::size_t element_bytes;
};

struct host_output_column {
  void* data;
  /// As the kernel writes them.
  std::size_t element_bytes;
  delivery form = delivery::as_they_are;
};

/// A piece of a host batch, where a kernel can reach it.
struct staged_piece {
  std::span<const region> inputs;
  const region& output;
  std::size_t count;
  /// The queue that the kernel must go to.
  cl_command_queue queue;
};

/// As `region::of`, for a call that ends the region before it returns. Where kernels can read host
/// memory, it is the column itself; its end then waits for them.
region reach_column(const context& device, raw_column source, std::size_t element_bytes);

/// Streams `count` elements of each input through the device and fills the output, in bounded
/// memory, after all work enqueued so far. Blocks. `launch` must
/// use other memory only through regions and arguments that were made before this call.
event stream_batch(const context& device, std::span<const host_input> inputs,
                   host_output_column output, std::size_t count,
                   const std::function<event(const staged_piece&)>& launch);

}  // namespace copse::detail

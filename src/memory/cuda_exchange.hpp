#pragma once

// Elements on their way from and to CUDA. They stay on the card if the context can share memory
// with it, and otherwise go through the host.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include <copse/detail/buffer.hpp>

#include "memory/cuda_driver.hpp"

namespace copse::detail {

/// The usable one, among `devices()`.
std::optional<std::size_t> device_number_of(int card);

/// Empty if the context can share memory with the card. The first call tries it.
std::string why_unshared(const context& device, int card);

/// The source must be ready for `cuda::own_stream`.
buffer copy_from_cuda(const context& device, const cuda::runs& source, std::size_t element_bytes);

/// Of unspecified content. Where that is worthwhile, it is placed so that `lend_to_cuda` need not
/// copy it.
buffer buffer_for_cuda(const context& device, int card, std::size_t element_bytes,
                       std::size_t size);

struct cuda_loan {
  cuda::address start;
  /// While this or later work in CUDA holds the memory, it is not reused.
  std::shared_ptr<const void> memory;
};

/// Gives CUDA the elements, or a copy of them, once all the context's work has ended. From then on,
/// read them only through the loan.
cuda_loan lend_to_cuda(const raw_column& elements, int card);

/// Frees what the pool does not keep, and all of CUDA's memory that has been dropped. If there is
/// any, it waits for the work that may use it. Each copy from and loan to CUDA does this too.
void free_dropped(const context& device);

}  // namespace copse::detail

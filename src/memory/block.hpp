#pragma once

#include <cstddef>
#include <memory>

#include <copse/detail/opencl.hpp>

namespace copse::detail {

class cuda_buffer;

/// Device memory as the driver gives it: SVM, or a plain buffer, which has no address.
struct block {
  enum class kind { coarse, fine, atomic, buffer, cuda_buffer };

  kind type = kind::coarse;
  std::size_t bytes = 0;
  void* handle = nullptr;
  /// For its kind, the owner of the handle.
  std::shared_ptr<const cuda_buffer> with_cuda{};

  [[nodiscard]] bool plain() const noexcept {
    return type == kind::buffer || type == kind::cuda_buffer;
  }
  [[nodiscard]] cl_mem buffer() const noexcept { return static_cast<cl_mem>(handle); }
  /// Null for a plain buffer.
  [[nodiscard]] std::byte* address() const noexcept {
    return plain() ? nullptr : static_cast<std::byte*>(handle);
  }
};

using shared_block = std::shared_ptr<const block>;

}  // namespace copse::detail

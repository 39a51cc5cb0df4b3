#pragma once

#include <cstddef>
#include <memory>

#include <copse/detail/opencl.hpp>

namespace copse::detail {

/// Device memory as the driver gives it: SVM, or a plain buffer, which has no address.
struct block {
  enum class kind { coarse, fine, atomic, buffer };

  kind type = kind::coarse;
  std::size_t bytes = 0;
  void* handle = nullptr;

  [[nodiscard]] bool plain() const noexcept { return type == kind::buffer; }
  [[nodiscard]] cl_mem buffer() const noexcept { return static_cast<cl_mem>(handle); }
  /// Null for a plain buffer.
  [[nodiscard]] std::byte* address() const noexcept {
    return plain() ? nullptr : static_cast<std::byte*>(handle);
  }
};

using shared_block = std::shared_ptr<const block>;

}  // namespace copse::detail

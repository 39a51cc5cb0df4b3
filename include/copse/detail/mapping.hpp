#pragma once

#include <cstddef>
#include <memory>

#include <copse/detail/argument.hpp>

namespace copse::detail {

/// Keeps part of an allocation alive and open to the host.
class mapping {
 public:
  mapping() = default;
  /// With `discard`, the range's old content is not fetched and all of it must be written.
  mapping(std::shared_ptr<allocation> memory, access mode, std::size_t offset, std::size_t bytes,
          bool discard = false);
  mapping(mapping&&) noexcept = default;
  mapping& operator=(mapping&& other) noexcept;
  ~mapping();

  [[nodiscard]] std::byte* data() const noexcept { return memory_ ? data_ : nullptr; }
  [[nodiscard]] std::size_t bytes() const noexcept { return memory_ ? bytes_ : 0; }

 private:
  std::shared_ptr<allocation> memory_;
  access mode_ = access::read;
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace copse::detail

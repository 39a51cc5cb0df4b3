#pragma once

#include <cstddef>
#include <vector>

#include <copse/detail/buffer.hpp>
#include <copse/detail/host_result.hpp>

#include "memory/allocation.hpp"
#include "memory/region.hpp"

namespace copse::detail {

/// A column's elements on the host, wherever they were.
class host_view {
 public:
  host_view(const context& user, raw_column source, std::size_t element_bytes)
      : data_(source.host) {
    if (source.device != nullptr) {
      const region elements = region::of(user, source, element_bytes);
      copy_ = host_result<std::byte>(user, source.size * element_bytes);
      elements.download(copy_.data(), copy_.size());
      data_ = copy_.data();
    }
  }
  host_view(const host_view&) = delete;
  host_view& operator=(const host_view&) = delete;
  ~host_view() = default;

  template <class T = void>
  [[nodiscard]] const T* data() const noexcept {
    return static_cast<const T*>(data_);
  }

 private:
  std::vector<std::byte> copy_;
  const void* data_;
};

}  // namespace copse::detail

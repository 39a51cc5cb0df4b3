#pragma once

#include <copse/detail/buffer.hpp>

#include "memory/allocation.hpp"

namespace copse::detail {

/// A column's elements on the host, wherever they were.
class host_view {
 public:
  host_view(const context& user, column source) : data_(source.host) {
    if (source.device != nullptr) {
      source.device->memory()->lend(user, access::read);
      user.wait();  // A guard on atomic memory would not.
      mapping_ = source.device->map(access::read, 0, source.size);
      data_ = mapping_.data();
    }
  }

  template <class T = void>
  [[nodiscard]] const T* data() const noexcept {
    return static_cast<const T*>(data_);
  }

 private:
  mapping mapping_;
  const void* data_;
};

}  // namespace copse::detail

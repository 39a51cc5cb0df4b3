#pragma once

#include <cstddef>

namespace copse::detail {

/// Announces what the caller will make of each pair or match that a call in this scope gives, so
/// that an answer whose copies cannot fit is refused before it is allocated. Holds for this thread.
class planned_copies {
 public:
  struct bytes_each {
    std::size_t on_host = 0;
    std::size_t on_device = 0;
  };

  explicit planned_copies(bytes_each copies) noexcept;
  planned_copies(const planned_copies&) = delete;
  planned_copies& operator=(const planned_copies&) = delete;
  ~planned_copies();

 private:
  bytes_each outer_;
};

}  // namespace copse::detail

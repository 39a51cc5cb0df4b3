#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

#include <copse/detail/argument.hpp>

#include "index/dictionary/code_table.hpp"

namespace copse::detail {

/// A dictionary as users' kernels take it: in one allocation, as in
/// kernels/copse/dictionary_face.h. The copy is made when a kernel first needs it.
class kernel_copy {
 public:
  /// Throws `usage_error` if the keys have strings. Safe from many threads.
  [[nodiscard]] argument as_argument(const record_layout& layout, const code_table& table);
  /// For a dictionary that has got new keys.
  void drop() noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

 private:
  std::mutex mutex_;
  std::shared_ptr<allocation> memory_;
  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace copse::detail

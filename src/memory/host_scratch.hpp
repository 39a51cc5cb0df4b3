#pragma once

#include <cstddef>
#include <memory>

#include <copse/context.hpp>

namespace copse::detail {

class pinned_pool;
struct pinned_block;

/// Uninitialised host memory. If it is for copies to and from the device, and not too large to
/// keep, it is pinned: such copies are several times faster than from the heap, and do not block.
/// It must not outlive the context, nor end before the copies that use it.
class host_scratch {
 public:
  host_scratch(const context& device, std::size_t bytes, bool for_copies);
  host_scratch(const host_scratch&) = delete;
  host_scratch& operator=(const host_scratch&) = delete;
  ~host_scratch();

  [[nodiscard]] std::byte* data() const noexcept { return data_; }

 private:
  pinned_pool* pool_ = nullptr;
  std::unique_ptr<pinned_block> pinned_;
  std::unique_ptr<std::byte[]> heap_;
  std::byte* data_ = nullptr;
};

}  // namespace copse::detail

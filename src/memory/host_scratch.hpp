#pragma once

#include <cstddef>
#include <memory>

#include <copse/context.hpp>

namespace copse::detail {

class lane_loan;

/// Uninitialised host memory. If it is for copies to and from the device, and not too large to
/// keep, it is pinned.
class host_scratch {
 public:
  host_scratch(const context& device, std::size_t bytes, bool for_copies);
  host_scratch(const host_scratch&) = delete;
  host_scratch& operator=(const host_scratch&) = delete;
  ~host_scratch();

  [[nodiscard]] std::byte* data() const noexcept { return data_; }

 private:
  std::unique_ptr<lane_loan> loan_;
  std::unique_ptr<std::byte[]> heap_;
  std::byte* data_;
};

}  // namespace copse::detail

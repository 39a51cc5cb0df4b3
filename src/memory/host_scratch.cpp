#include "memory/host_scratch.hpp"

#include "memory/lane.hpp"

namespace copse::detail {

host_scratch::host_scratch(const context& device, std::size_t bytes, bool for_copies) {
  // A lane keeps what it has pinned.
  constexpr std::size_t most_pinned_bytes = std::size_t{16} << 20;
  if (for_copies && bytes <= most_pinned_bytes) {
    loan_ = std::make_unique<lane_loan>(device);
    data_ = loan_->get().pinned(bytes);
  } else {
    heap_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
    data_ = heap_.get();
  }
}

host_scratch::~host_scratch() = default;

}  // namespace copse::detail

#include "memory/allocation.hpp"

#include <algorithm>
#include <exception>
#include <iterator>

#include <fmt/core.h>

#include <copse/detail/mapping.hpp>
#include <copse/error.hpp>

#include "memory/device_copy.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"

namespace copse::detail {
namespace {

// The widest load, in which a move copies.
constexpr std::size_t unit_bytes = 16;

block::kind kind_for(const context& owner, placement place, sharing level) {
  require_sharing(owner, level);
  if (level != sharing::coarse) {
    return level == sharing::fine ? block::kind::fine : block::kind::atomic;
  }
  return place == placement::svm ? block::kind::coarse : pool_of(owner).first_placement();
}

std::shared_ptr<block> block_for(const context& owner, block::kind type, std::size_t bytes) {
  const bool roundable = bytes < owner.device().max_allocation;
  const std::size_t whole = roundable ? round_up(std::max(bytes, unit_bytes), unit_bytes) : bytes;
  return borrow_block(owner, type, whole, size_class(owner, whole));
}

}  // namespace

allocation::allocation(const context& owner, std::size_t bytes, placement place, sharing level)
    : owner_(owner),
      bytes_(std::max<std::size_t>(bytes, 1)),
      needs_maps_(level != sharing::atomic),
      block_(block_for(owner, kind_for(owner, place, level), bytes)) {
  address_ = block_->address();
}

allocation::~allocation() {
  try {
    settle();
  } catch (const std::exception&) {
    // The driver has twice refused to unmap the block, so it can be neither reused nor freed.
    block_->handle = nullptr;
  }
}

shared_block allocation::storage() const {
  require_unforked();
  const std::lock_guard lock(mutex_);
  return block_;
}

bool allocation::guarded() const {
  require_unforked();
  const std::lock_guard lock(mutex_);
  return readers_ + writers_ != 0;
}

void allocation::move_to_svm() {
  if (data() != nullptr) {
    return;
  }
  const std::lock_guard lock(mutex_);
  if (block_->plain()) {
    std::shared_ptr<block> moved = block_for(owner_, block::kind::coarse, bytes_);
    copy_on_device(owner_, {*block_, 0}, {*moved, 0}, round_up(bytes_, unit_bytes));
    block_ = std::move(moved);
    address_ = block_->address();
  }
}

void allocation::open(access mode, std::size_t offset, std::size_t bytes, bool discard) {
  require_unforked();
  if (!needs_maps_) {
    return;
  }
  move_to_svm();
  std::unique_lock lock(mutex_);
  ++(mode == access::write ? writers_ : readers_);
  try {
    add_gaps(offset, offset + bytes);
    settle(discard);
  } catch (...) {
    lock.unlock();
    close(mode);
    throw;
  }
}

void allocation::close(access mode) noexcept {
  if (forked() || !needs_maps_) {
    return;
  }
  const std::lock_guard lock(mutex_);
  --(mode == access::write ? writers_ : readers_);
  try {
    settle();
  } catch (const std::exception&) {
    // The pieces record what is still to do. The next use tries again, and can throw.
  }
}

void allocation::lend(const context& user, access mode) {
  require_unforked();
  require_same_context(user, owner_);
  const std::lock_guard lock(mutex_);
  if (writers_ != 0) {
    throw usage_error("the device cannot use memory under a write() guard; end the guard first");
  }
  if (readers_ != 0 && mode == access::write) {
    throw usage_error(
        "memory under a read() guard cannot be written or resized; end the guard first");
  }
  settle();
}

void allocation::add_gaps(std::size_t first, std::size_t end) {
  auto next = pieces_.upper_bound(first);
  if (next != pieces_.begin()) {
    first = std::max(first, std::prev(next)->second.end);
  }
  for (; first < end; ++next) {
    const std::size_t gap_end = next == pieces_.end() ? end : std::min(end, next->first);
    if (first < gap_end) {
      pieces_.emplace_hint(next, first, piece{gap_end, false, false});
    }
    if (next == pieces_.end()) {
      return;
    }
    first = next->second.end;
  }
}

void allocation::settle(bool discard) {
  context_state& state = state_of(owner_);
  const bool wanted = readers_ + writers_ != 0;
  const bool writable = writers_ != 0;
  for (auto& [first, range] : pieces_) {
    std::byte* const start = data() + first;
    const std::size_t bytes = range.end - first;
    const bool fresh = !range.mapped;
    if (range.mapped && (!wanted || range.writable != writable)) {
      state.submit("clEnqueueSVMUnmap", [&](cl_command_queue queue, cl_event* done) {
        return clEnqueueSVMUnmap(queue, start, 0, nullptr, done);
      });
      range.mapped = false;
    }
    if (wanted && !range.mapped) {
      const cl_map_flags flags = !writable          ? CL_MAP_READ
                                 : discard && fresh ? CL_MAP_WRITE_INVALIDATE_REGION
                                                    : CL_MAP_READ | CL_MAP_WRITE;
      const auto map = state.submit("clEnqueueSVMMap", [&](cl_command_queue queue, cl_event* done) {
        return clEnqueueSVMMap(queue, CL_FALSE, flags, start, bytes, 0, nullptr, done);
      });
      range.mapped = true;
      range.writable = writable;
      state.await(map, "clEnqueueSVMMap");
    }
  }
  if (!wanted) {
    pieces_.clear();
  }
}

void require_same_context(const context& user, const context& owner) {
  if (user != owner) {
    throw usage_error(fmt::format(
        "memory of one context (on {}) was given to another (on {}); copy it through the host",
        owner.device().name, user.device().name));
  }
}

void require_sharing(const context& device, sharing level) {
  const device_info& info = device.device();
  if ((level == sharing::fine && !info.fine_grained_svm) ||
      (level == sharing::atomic && !info.svm_atomics)) {
    throw no_device(fmt::format("{} has no {}; use sharing::coarse, or another device", info.name,
                                level == sharing::fine ? "fine-grained SVM" : "SVM atomics"));
  }
}

mapping::mapping(std::shared_ptr<allocation> memory, access mode, std::size_t offset,
                 std::size_t bytes, bool discard)
    : memory_(std::move(memory)), mode_(mode), bytes_(bytes) {
  memory_->open(mode, offset, bytes, discard);
  data_ = memory_->data() + offset;
}

mapping& mapping::operator=(mapping&& other) noexcept {
  mapping incoming(std::move(other));
  std::swap(memory_, incoming.memory_);
  std::swap(mode_, incoming.mode_);
  std::swap(data_, incoming.data_);
  std::swap(bytes_, incoming.bytes_);
  return *this;
}

mapping::~mapping() {
  if (memory_) {
    memory_->close(mode_);
  }
}

}  // namespace copse::detail

#include "memory/allocation.hpp"

#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include <copse/detail/mapping.hpp>
#include <copse/error.hpp>

#include "memory/cuda_buffer.hpp"
#include "memory/device_copy.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

// The widest load, in which a move copies.
constexpr std::size_t move_bytes = 16;

block::kind kind_for(const context& owner, placement place, sharing level) {
  require_sharing(owner, level);
  if (level != sharing::coarse) {
    return level == sharing::fine ? block::kind::fine : block::kind::atomic;
  }
  if (place == placement::with_cuda) {
    return block::kind::cuda_buffer;
  }
  return place == placement::svm ? block::kind::coarse : pool_of(owner).first_placement();
}

std::shared_ptr<block> block_for(const context& owner, block::kind type, std::size_t bytes) {
  if (type == block::kind::cuda_buffer) {
    // It is slow to make, so a somewhat larger one will do.
    const std::size_t whole = round_up(size_class(owner, bytes), cuda_buffer::granule);
    return borrow_block(owner, type, whole, whole + whole / 4);
  }
  const bool roundable = bytes < owner.device().max_allocation;
  const std::size_t whole = roundable ? round_up(std::max(bytes, move_bytes), move_bytes) : bytes;
  return borrow_block(owner, type, whole, size_class(owner, whole));
}

}  // namespace

allocation::allocation(const context& owner, std::size_t bytes, placement place, sharing level)
    : owner_(owner),
      bytes_(std::max<std::size_t>(bytes, 1)),
      needs_maps_(level != sharing::atomic),
      maps_whole_(pool_of(owner).maps_whole_blocks()),
      block_(block_for(owner, kind_for(owner, place, level), bytes)) {
  address_ = block_->address();
}

allocation::~allocation() {
  try {
    catch_up();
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
    const uninterrupted under_the_lock;
    std::shared_ptr<block> moved = block_for(owner_, block::kind::coarse, bytes_);
    copy_on_device(owner_, {*block_, 0}, {*moved, 0}, round_up(bytes_, move_bytes));
    block_ = std::move(moved);
    address_ = block_->address();
  }
}

void allocation::open(access mode, std::size_t offset, std::size_t bytes, bool discard) {
  require_unforked();
  if (!needs_maps_) {
    return;
  }
  state_of(owner_).await_long_work();
  move_to_svm();
  const byte_range range = range_to_map(offset, bytes);
  std::unique_lock lock(mutex_);
  catch_up();
  add_gaps(range);
  ++(mode == access::write ? writers_ : readers_);
  for (auto at = first_piece_in(range); at != pieces_.end() && at->first < range.end; ++at) {
    ++(mode == access::write ? at->second.writers : at->second.readers);
  }
  try {
    settle(range, discard && range.end - range.first == bytes);
  } catch (...) {
    lock.unlock();
    close(mode, offset, bytes);
    throw;
  }
}

void allocation::close(access mode, std::size_t offset, std::size_t bytes) noexcept {
  if (forked() || !needs_maps_) {
    return;
  }
  const byte_range range = range_to_map(offset, bytes);
  const std::lock_guard lock(mutex_);
  --(mode == access::write ? writers_ : readers_);
  for (auto at = first_piece_in(range); at != pieces_.end() && at->first < range.end; ++at) {
    --(mode == access::write ? at->second.writers : at->second.readers);
  }
  try {
    settle(range);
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
  catch_up();
}

allocation::byte_range allocation::range_to_map(std::size_t offset, std::size_t bytes) const {
  if (bytes == 0) {
    return {0, 0};
  }
  return maps_whole_ ? byte_range{0, bytes_} : byte_range{offset, offset + bytes};
}

allocation::piece_map::iterator allocation::first_piece_in(byte_range range) {
  const auto next = pieces_.upper_bound(range.first);
  return next != pieces_.begin() && std::prev(next)->second.end > range.first ? std::prev(next)
                                                                              : next;
}

void allocation::add_gaps(byte_range range) {
  behind_ = true;
  std::size_t first = range.first;
  for (auto next = first_piece_in(range); first < range.end; ++next) {
    const std::size_t gap_end =
        next == pieces_.end() ? range.end : std::min(range.end, next->first);
    if (first < gap_end) {
      pieces_.emplace_hint(next, first, piece{gap_end});
    }
    if (next == pieces_.end()) {
      break;
    }
    first = next->second.end;
  }
  behind_ = false;
}

void allocation::settle_piece(std::size_t first, piece& part, bool discard) {
  context_state& state = state_of(owner_);
  const bool wanted = part.readers + part.writers != 0;
  const bool writable = part.writers != 0;
  std::byte* const start = data() + first;
  const bool fresh = !part.mapped;
  if (part.mapped && (!wanted || part.writable != writable)) {
    state.submit("clEnqueueSVMUnmap", [&](cl_command_queue queue, cl_event* done) {
      return clEnqueueSVMUnmap(queue, start, 0, nullptr, done);
    });
    part.mapped = false;
  }
  if (wanted && !part.mapped) {
    const cl_map_flags flags = !writable          ? CL_MAP_READ
                               : discard && fresh ? CL_MAP_WRITE_INVALIDATE_REGION
                                                  : CL_MAP_READ | CL_MAP_WRITE;
    const auto map = state.submit("clEnqueueSVMMap", [&](cl_command_queue queue, cl_event* done) {
      return clEnqueueSVMMap(queue, CL_FALSE, flags, start, part.end - first, 0, nullptr, done);
    });
    part.mapped = true;
    part.writable = writable;
    state.await(map, "clEnqueueSVMMap");
  }
}

void allocation::settle(byte_range range, bool discard) {
  const bool was_behind = std::exchange(behind_, true);
  for (auto at = first_piece_in(range); at != pieces_.end() && at->first < range.end;) {
    settle_piece(at->first, at->second, discard);
    at = at->second.mapped ? std::next(at) : pieces_.erase(at);
  }
  behind_ = was_behind;
}

void allocation::catch_up() {
  if (behind_) {
    settle({0, bytes_});
    behind_ = false;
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
    memory_->close(mode_, static_cast<std::size_t>(data_ - memory_->data()), bytes_);
  }
}

}  // namespace copse::detail

#include "memory/region.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "memory/allocation.hpp"
#include "memory/host_scratch.hpp"
#include "runtime/context_state.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {

namespace {

// So that no driver's count of patterns can overflow 32 bits.
constexpr std::size_t most_fill_bytes = std::size_t{1} << 30;
// Large enough to hide the wait for each piece, and small enough to stay in the host's cache.
constexpr std::size_t upload_piece_bytes = std::size_t{4} << 20;
// Drivers copy this little as quickly from the heap.
constexpr std::size_t unpinned_bytes = std::size_t{64} << 10;
constexpr std::size_t small_scratch_bytes = std::size_t{2} << 20;

}  // namespace

region::region(std::shared_ptr<allocation> memory, std::size_t offset)
    : owner_(memory->owner()), memory_(std::move(memory)), address_(memory_->data() + offset) {}

region region::scratch(const context& owner, std::size_t count, std::size_t element_bytes) {
  // Scratch is not counted in any container's size, so small pieces can share fewer sizes.
  const std::size_t bytes = allocation_bytes(owner, count, element_bytes);
  const block taken = pool_of(owner).take(
      block::kind::buffer,
      size_class(owner, bytes < small_scratch_bytes ? std::bit_ceil(bytes) : bytes));
  return {owner, {static_cast<cl_mem>(taken.handle), [owner, taken](cl_mem) {
                    pool_of(owner).give_back(taken);
                  }}};
}

region region::zeroed(const context& owner, std::size_t count, std::size_t element_bytes) {
  region result = scratch(owner, count, element_bytes);
  result.fill(0, count * element_bytes);
  return result;
}

region region::of(const context& owner, column source, std::size_t element_bytes) {
  if (source.device != nullptr) {
    source.device->memory()->lend(owner, access::read);
    return {source.device->memory(), 0};
  }
  region copy = scratch(owner, source.size, element_bytes);
  copy.upload(source.host, source.size * element_bytes);
  return copy;
}

region region::from(std::size_t offset) const {
  if (plain_ && offset != 0) {
    throw std::logic_error("a kernel argument cannot point into a plain buffer");
  }
  region rest = *this;
  if (memory_) {
    rest.address_ += offset;
  }
  return rest;
}

argument region::as_argument() const {
  if (memory_) {
    return {.kind = argument::form::svm, .data = address_, .memory = {memory_}, .untyped = true};
  }
  return {.kind = argument::form::buffer, .data = &handle_, .untyped = true};
}

void region::upload(const void* source, std::size_t bytes) const {
  if (memory_) {
    memory_->lend(owner_, access::write);
  }
  // The source may be a guard's memory. A driver would recognise it as SVM, and could copy the
  // device's stale version, so it gets a copy instead.
  const bool pinned = bytes > unpinned_bytes && !tuning_of(owner_).search_host_memory;
  const host_scratch piece(owner_, std::min(bytes, upload_piece_bytes), pinned);
  context_state& state = state_of(owner_);
  const char* call = memory_ ? "clEnqueueSVMMemcpy" : "clEnqueueWriteBuffer";
  for (std::size_t first = 0; first < bytes; first += upload_piece_bytes) {
    const std::size_t part = std::min(upload_piece_bytes, bytes - first);
    std::memcpy(piece.data(), static_cast<const std::byte*>(source) + first, part);
    const auto copy = state.submit(call, [&](cl_command_queue queue, cl_event* done) {
      return memory_ ? clEnqueueSVMMemcpy(queue, CL_FALSE, address_ + first, piece.data(), part, 0,
                                          nullptr, done)
                     : clEnqueueWriteBuffer(queue, handle_, CL_FALSE, first, part, piece.data(), 0,
                                            nullptr, done);
    });
    state.await(copy, call);
  }
}

void region::download(void* target, std::size_t bytes, std::size_t offset) const {
  if (memory_) {
    memory_->lend(owner_, access::read);
  }
  if (bytes == 0) {
    return;
  }
  context_state& state = state_of(owner_);
  const char* call = memory_ ? "clEnqueueSVMMemcpy" : "clEnqueueReadBuffer";
  const auto copy = state.submit(call, [&](cl_command_queue queue, cl_event* done) {
    return memory_ ? clEnqueueSVMMemcpy(queue, CL_FALSE, target, address_ + offset, bytes, 0,
                                        nullptr, done)
                   : clEnqueueReadBuffer(queue, handle_, CL_FALSE, offset, bytes, target, 0,
                                         nullptr, done);
  });
  state.await(copy, call);
}

void region::fill(std::uint8_t value, std::size_t bytes) const {
  if (memory_) {
    memory_->lend(owner_, access::write);
  }
  // Drivers fill several times faster with a wider pattern.
  const std::uint32_t pattern = value * 0x01010101U;
  const std::size_t width = (reinterpret_cast<std::uintptr_t>(address_) | bytes) % 4 == 0 ? 4 : 1;
  const char* call = memory_ ? "clEnqueueSVMMemFill" : "clEnqueueFillBuffer";
  for (std::size_t first = 0; first < bytes; first += most_fill_bytes) {
    const std::size_t part = std::min(most_fill_bytes, bytes - first);
    state_of(owner_).submit(call, [&](cl_command_queue queue, cl_event* done) {
      return memory_ ? clEnqueueSVMMemFill(queue, address_ + first, &pattern, width, part, 0,
                                           nullptr, done)
                     : clEnqueueFillBuffer(queue, handle_, &pattern, width, first, part, 0, nullptr,
                                           done);
    });
  }
}

void region::copy_from(const region& source, std::size_t bytes) const {
  source.memory_->lend(owner_, access::read);
  memory_->lend(owner_, access::write);
  if (bytes == 0) {
    return;
  }
  state_of(owner_).submit("clEnqueueSVMMemcpy", [&](cl_command_queue queue, cl_event* done) {
    return clEnqueueSVMMemcpy(queue, CL_FALSE, address_, source.address_, bytes, 0, nullptr, done);
  });
}

}  // namespace copse::detail

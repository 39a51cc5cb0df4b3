#include "memory/region.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "memory/allocation.hpp"
#include "memory/host_copy.hpp"
#include "memory/pool.hpp"
#include "runtime/context_state.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {

namespace {

// So that no driver's count of patterns can overflow 32 bits.
constexpr std::size_t most_fill_bytes = std::size_t{1} << 30;
constexpr std::size_t small_scratch_bytes = std::size_t{2} << 20;

}  // namespace

region::region(std::shared_ptr<allocation> memory)
    : owner_(memory->owner()), memory_(std::move(memory)), storage_(memory_->storage()) {}

region region::scratch(const context& owner, std::size_t count, std::size_t element_bytes) {
  // Scratch is short-lived and counted in no container's size, so it can take a larger block.
  const std::size_t needed = allocation_bytes(owner, count, element_bytes);
  const std::size_t bytes =
      size_class(owner, needed < small_scratch_bytes
                            ? std::min(std::bit_ceil(needed), owner.device().max_allocation)
                            : needed);
  return {owner, borrow_block(owner, block::kind::buffer, bytes, bytes + bytes / 2)};
}

region region::zeroed(const context& owner, std::size_t count, std::size_t element_bytes) {
  region result = scratch(owner, count, element_bytes);
  result.fill(0, count * element_bytes);
  return result;
}

region region::of(const context& owner, raw_column source, std::size_t element_bytes) {
  if (source.device != nullptr) {
    source.device->memory()->lend(owner, access::read);
    region part =
        region(source.device->memory()).from(source.size == 0 ? 0 : source.first * element_bytes);
    if (part.suits_kernels()) {
      return part;
    }
    region copy = scratch(owner, source.size, element_bytes);
    copy.copy_from(part, source.size * element_bytes);
    return copy;
  }
  region copy = scratch(owner, source.size, element_bytes);
  copy.upload(source.host, source.size * element_bytes);
  return copy;
}

region region::adopt(const context& owner, cl_mem plain) {
  struct holder {
    cl::Buffer reference;
    block memory;
  };
  const auto held =
      std::make_shared<holder>(holder{cl::Buffer(plain), {block::kind::buffer, 0, plain}});
  return {owner, {held, &held->memory}};
}

region region::from(std::size_t offset) const {
  region rest = *this;
  rest.offset_ += offset;
  return rest;
}

bool region::suits_kernels() const noexcept {
  return offset_ == 0 || (!storage_->plain() && offset_ % sizeof(cl_uint4) == 0);
}

argument region::as_argument() const {
  argument given{.kind = argument::form::buffer, .untyped = true};
  if (memory_) {
    given.memory = {memory_};
  }
  if (storage_) {
    point_to(given, storage_, offset_);
  }
  return given;
}

block_place region::lend(access mode) const {
  if (memory_) {
    memory_->lend(owner_, mode);
  }
  return {*storage_, offset_};
}

void region::upload(const void* source, std::size_t bytes) const {
  copy_to_device(owner_, source, lend(access::write), bytes);
}

void region::upload(const byte_source& source, std::size_t bytes) const {
  copy_to_device(owner_, source, lend(access::write), bytes);
}

void region::download(const byte_sink& sink, std::size_t bytes) const {
  copy_to_host(owner_, lend(access::read), sink, bytes);
}

void region::download(void* target, std::size_t bytes, delivery form) const {
  copy_to_host(owner_, lend(access::read), target, bytes, form);
}

void region::fill(std::uint8_t value, std::size_t bytes) const {
  const block& memory = lend(access::write).memory;
  if (memory.plain() && offset_ + bytes > tuning_of(owner_).fill_reach_bytes) {
    return fill_by_copies(value, bytes);
  }
  // Drivers fill several times faster with a wider pattern.
  const std::uint32_t pattern = value * 0x01010101U;
  const std::size_t width = (offset_ | bytes) % 4 == 0 ? 4 : 1;
  const char* call = memory.plain() ? "clEnqueueFillBuffer" : "clEnqueueSVMMemFill";
  for (std::size_t first = offset_; first < offset_ + bytes; first += most_fill_bytes) {
    const std::size_t part = std::min(most_fill_bytes, offset_ + bytes - first);
    state_of(owner_).submit(
        call,
        [&](cl_command_queue queue, cl_event* done) {
          return memory.plain() ? clEnqueueFillBuffer(queue, memory.buffer(), &pattern, width,
                                                      first, part, 0, nullptr, done)
                                : clEnqueueSVMMemFill(queue, memory.address() + first, &pattern,
                                                      width, part, 0, nullptr, done);
        },
        part);
  }
}

void region::fill_by_copies(std::uint8_t value, std::size_t bytes) const {
  const std::size_t seed_bytes =
      std::min({bytes, small_scratch_bytes, tuning_of(owner_).fill_reach_bytes});
  const region seed = scratch(owner_, seed_bytes, 1);
  seed.fill(value, seed_bytes);
  copy_from(seed, seed_bytes);
  for (std::size_t done = seed_bytes; done < bytes; done *= 2) {
    from(done).copy_from(*this, std::min(done, bytes - done));
  }
}

void region::copy_from(const region& source, std::size_t bytes) const {
  require_same_context(owner_, source.owner_);
  copy_on_device(owner_, source.lend(access::read), lend(access::write), bytes);
}

void point_to(argument& given, shared_block storage, std::size_t offset) {
  if (storage->plain() && offset != 0) {
    throw std::logic_error("a kernel argument cannot point into a plain buffer");
  }
  given.kind = storage->plain() ? argument::form::buffer : argument::form::svm;
  given.data =
      storage->plain() ? static_cast<const void*>(&storage->handle) : storage->address() + offset;
  given.storage = std::move(storage);
}

}  // namespace copse::detail

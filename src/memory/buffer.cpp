#include <copse/detail/buffer.hpp>

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "memory/allocation.hpp"
#include "memory/region.hpp"

namespace copse::detail {
namespace {

/// Guards on atomic memory do not wait, so the library's own copies and fills must.
void finish_if_atomic(const buffer& elements) {
  if (elements.level() == sharing::atomic) {
    elements.owner().wait();
  }
}

std::shared_ptr<allocation> allocate(const context& owner, std::size_t element_bytes,
                                     std::size_t size, placement place, sharing level) {
  return std::make_shared<allocation>(
      owner, size_class(owner, allocation_bytes(owner, size, element_bytes)), place, level);
}

}  // namespace

buffer::buffer(const context& owner, std::size_t element_bytes, std::size_t size, sharing level)
    : owner_(owner),
      memory_(allocate(owner, element_bytes, size, placement::by_use, level)),
      element_bytes_(element_bytes),
      size_(size),
      level_(level) {}

buffer::buffer(std::shared_ptr<allocation> memory, std::size_t element_bytes, std::size_t size)
    : owner_(memory->owner()),
      memory_(std::move(memory)),
      element_bytes_(element_bytes),
      size_(size),
      level_(sharing::coarse) {}

buffer buffer::zeroed(const context& owner, std::size_t element_bytes, std::size_t size,
                      sharing level) {
  buffer result(owner, element_bytes, size, level);
  result.resize(0);
  result.resize(size);
  return result;
}

std::size_t buffer::bytes() const noexcept { return memory_ ? memory_->bytes() : 0; }

const std::shared_ptr<allocation>& buffer::memory() const {
  if (!memory_) {
    throw usage_error("this array has been moved from; assign to it before using it");
  }
  return memory_;
}

void buffer::check_range(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first) {
    throw usage_error(fmt::format("{} elements from position {} asked for, but the array has {}",
                                  count, first, size()));
  }
}

mapping buffer::map(access mode, std::size_t first, std::size_t count) const {
  check_range(first, count);
  return {memory(), mode, first * element_bytes_, count * element_bytes_};
}

argument buffer::as_argument(std::string type, access allowed, std::size_t first) const {
  // An empty slice at the very end would point outside the allocation.
  const std::size_t offset = first == size_ ? 0 : first * element_bytes_;
  return {.kind = argument::form::array,
          .type = std::move(type),
          .bytes = offset,
          .memory = {memory()},
          .allowed = allowed};
}

void buffer::copy_in(std::size_t first, raw_column source) {
  const region target = region(memory()).from(first * element_bytes_);
  if (source.device == nullptr) {
    target.upload(source.host, source.size * element_bytes_);
  } else {
    target.copy_from(region(source.device->memory()).from(source.first * element_bytes_),
                     source.size * element_bytes_);
    finish_if_atomic(*this);
  }
}

void buffer::copy_out(std::size_t first, std::size_t count, void* target) const {
  check_range(first, count);
  if (memory()->guarded()) {
    // The host may have the newer version.
    const mapping elements = map(access::read, first, count);
    std::copy_n(elements.data(), elements.bytes(), static_cast<std::byte*>(target));
  } else {
    region(memory_).from(first * element_bytes_).download(target, count * element_bytes_);
  }
}

void buffer::reserve(std::size_t size) {
  memory()->lend(owner_, access::write);
  if (size <= bytes() / element_bytes_) {
    return;
  }
  const std::size_t most = owner_.device().max_allocation / element_bytes_;
  std::shared_ptr<allocation> larger =
      allocate(owner_, element_bytes_, std::max(size, std::min(size_ + size_ / 2, most)),
               memory_->place(), level_);
  region(larger).copy_from(region(memory_), size_ * element_bytes_);
  finish_if_atomic(*this);
  memory_ = std::move(larger);
}

void buffer::resize(std::size_t size) {
  reserve(size);
  if (size > size_) {
    region(memory_).from(size_ * element_bytes_).fill(0, (size - size_) * element_bytes_);
    finish_if_atomic(*this);
  }
  size_ = size;
}

void buffer::append(raw_column source) {
  reserve(size_ + std::min(source.size, std::numeric_limits<std::size_t>::max() - size_));
  copy_in(size_, source);
  size_ += source.size;
}

}  // namespace copse::detail

#include "index/index_memory.hpp"

#include <mutex>

#include <copse/detail/host_result.hpp>

#include "memory/allocation.hpp"
#include "memory/region.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {

std::byte* index_memory::start() const { return blocks_.blocks().front()->data(); }

std::shared_ptr<allocation> index_memory::allocate(std::size_t bytes) const {
  const auto blocks = blocks_.blocks();
  return std::make_shared<allocation>(owner(), bytes,
                                      blocks.empty() ? placement::by_use : blocks.front()->place());
}

void index_memory::release() const noexcept {
  if (on_host()) {
    blocks_.close(holder_ == holder::host_writes ? access::write : access::read);
    holder_ = holder::device;
  }
}

std::shared_lock<std::shared_mutex> index_memory::read_on_host() const {
  // Kernels may read under a read map, so only an edit ends one, and it needs no lock.
  if (holder_ == holder::host_reads) {
    return {};
  }
  std::shared_lock shared(mutex_);
  if (holder_ == holder::host_writes) {
    return shared;
  }
  shared.unlock();
  const std::lock_guard exclusive(mutex_);
  if (holder_ == holder::device) {
    blocks_.open(access::read);
    holder_ = holder::host_reads;
  }
  return {};
}

block_list& index_memory::write_on_host() {
  if (holder_ != holder::host_writes) {
    release();
    blocks_.open(access::write);
    holder_ = holder::host_writes;
  }
  return blocks_;
}

argument index_memory::as_argument() const {
  if (holder_ == holder::host_writes) {
    const std::lock_guard exclusive(mutex_);
    if (holder_ == holder::host_writes) {
      release();
    }
  }
  const auto blocks = blocks_.blocks();
  argument given{
      .memory = {blocks.begin(), blocks.end()}, .allowed = access::read, .untyped = true};
  point_to(given, blocks.front()->storage());
  return given;
}

const std::shared_ptr<allocation>& index_memory::write_on_device() {
  release();
  return blocks_.blocks().front();
}

void index_memory::replace(std::initializer_list<std::shared_ptr<allocation>> filled) {
  block_list fresh(owner());
  for (const auto& block : filled) {
    if (block) {
      fresh.adopt(block);
    }
  }
  release();
  blocks_ = std::move(fresh);
}

index_image::index_image(const index_memory& memory) {
  if (memory.has_address()) {
    lock_ = memory.read_on_host();
    start_ = memory.start();
  } else {
    copy_ = host_result<line>(memory.owner(), divide_up(memory.bytes(), sizeof(line)));
    region(memory.blocks_.blocks().front()).download(copy_.data(), memory.bytes());
    start_ = copy_.data();
  }
}

}  // namespace copse::detail

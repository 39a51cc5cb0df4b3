#include "index/index_memory.hpp"

#include <mutex>

#include "memory/allocation.hpp"

namespace copse::detail {

std::byte* index_memory::start() const { return blocks_.blocks().front()->data(); }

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
  return {.kind = argument::form::svm,
          .data = start(),
          .memory = {blocks.begin(), blocks.end()},
          .allowed = access::read,
          .untyped = true};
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

}  // namespace copse::detail

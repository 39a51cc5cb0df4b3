#include "memory/block_list.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "memory/allocation.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

// Allocating anything smaller takes just as long.
constexpr std::size_t min_block_bytes = std::size_t{64} << 10;
// Growth by a quarter keeps both the blocks few and the unused room small.
constexpr std::size_t growth_share = 4;

}  // namespace

block_list::block_list(const context& owner, sharing level) : owner_(owner), level_(level) {
  require_sharing(owner, level);
}

bool block_list::contains(const void* object, std::size_t bytes) const {
  return std::ranges::any_of(blocks_, [&](const auto& block) {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(object) - reinterpret_cast<std::uintptr_t>(block->data());
    return offset < block->bytes() && bytes <= block->bytes() - offset;
  });
}

void block_list::open(access mode) {
  opening& state = opened(mode);
  if (state.count == 0) {
    std::vector<mapping> mappings;
    mappings.reserve(blocks_.size());
    for (const auto& block : blocks_) {
      mappings.emplace_back(block, mode, 0, block->bytes());
    }
    state.mappings = std::move(mappings);
  }
  ++state.count;
}

void block_list::close(access mode) noexcept {
  opening& state = opened(mode);
  if (--state.count == 0) {
    state.mappings.clear();
  }
}

void block_list::adopt(std::shared_ptr<allocation> filled) {
  bytes_ += filled->bytes();
  blocks_.push_back(std::move(filled));
  current_ = blocks_.size();
}

void block_list::grow(std::size_t least_bytes) {
  const std::size_t ample =
      std::min(std::max(min_block_bytes, bytes_ / growth_share), owner_.device().max_allocation);
  auto block =
      std::make_shared<allocation>(owner_, std::max(least_bytes, ample), placement::svm, level_);
  mapping writable(block, access::write, 0, block->bytes(), true);
  for (std::size_t first = 0; first < block->bytes(); first += bytes_between_checks) {
    allow_interruption();
    std::memset(block->data() + first, 0, std::min(bytes_between_checks, block->bytes() - first));
  }
  if (opened(access::read).count != 0) {
    opened(access::read).mappings.emplace_back(block, access::read, 0, block->bytes());
  }
  opened(access::write).mappings.push_back(std::move(writable));
  blocks_.push_back(block);
  bytes_ += block->bytes();
}

void block_list::reserve(std::size_t count, std::size_t object_bytes) {
  const std::size_t most = owner_.device().max_allocation / object_bytes;
  const std::size_t had = blocks_.size();
  try {
    for (std::size_t next = current_; count != 0; ++next) {
      if (next == blocks_.size()) {
        grow(std::min(count, most) * object_bytes);
      }
      const std::size_t room = blocks_[next]->bytes() - (next == current_ ? used_ : 0);
      count -= std::min(count, room / object_bytes);
    }
  } catch (...) {
    for (; blocks_.size() > had; blocks_.pop_back()) {
      bytes_ -= blocks_.back()->bytes();
    }
    for (opening& state : openings_) {
      state.mappings.resize(std::min(state.mappings.size(), had));
    }
    throw;
  }
}

void* block_list::allocate(std::size_t bytes, std::size_t alignment) {
  for (;; ++current_, used_ = 0) {
    if (current_ == blocks_.size()) {
      grow(bytes);
    }
    const std::size_t start = round_up(used_, alignment);
    if (start + bytes <= blocks_[current_]->bytes()) {
      used_ = start + bytes;
      return blocks_[current_]->data() + start;
    }
  }
}

}  // namespace copse::detail

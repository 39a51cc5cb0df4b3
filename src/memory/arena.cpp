#include <copse/arena.hpp>

#include <algorithm>
#include <mutex>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "memory/block_list.hpp"
#include "memory/pool.hpp"

namespace copse {
namespace detail {

class arena_state {
 public:
  arena_state(const context& device, sharing level) : blocks(device, level) {}

  mutable std::mutex mutex;
  block_list blocks;
};

class arena_lease {
 public:
  arena_lease(std::shared_ptr<arena_state> arena, access mode)
      : arena_(std::move(arena)), mode_(mode) {
    const std::lock_guard lock(arena_->mutex);
    arena_->blocks.open(mode);
  }
  arena_lease(const arena_lease&) = delete;
  arena_lease& operator=(const arena_lease&) = delete;
  ~arena_lease() {
    const std::lock_guard lock(arena_->mutex);
    arena_->blocks.close(mode_);
  }

  [[nodiscard]] arena_state& arena() const { return *arena_; }

 private:
  std::shared_ptr<arena_state> arena_;
  access mode_;
};

namespace {

void require_present(const void* state, const char* what) {
  if (state == nullptr) {
    throw usage_error(fmt::format("this {} has been moved from; assign to it first", what));
  }
}

}  // namespace

std::shared_ptr<arena_lease> open_arena(const std::shared_ptr<arena_state>& arena, access mode) {
  require_present(arena.get(), "arena");
  return std::make_shared<arena_lease>(arena, mode);
}

void* allocate_in(arena_lease* lease, std::size_t count, std::size_t bytes, std::size_t alignment) {
  require_present(lease, "guard");
  arena_state& arena = lease->arena();
  const std::size_t total =
      allocation_bytes(arena.blocks.owner(), std::max<std::size_t>(count, 1), bytes);
  const std::lock_guard lock(arena.mutex);
  return arena.blocks.allocate(total, alignment);
}

void check_in_arena(const arena_state* arena, const void* object, std::size_t bytes) {
  require_present(arena, "arena");
  const std::lock_guard lock(arena->mutex);
  if (object != nullptr && !arena->blocks.contains(object, bytes)) {
    throw usage_error(fmt::format(
        "{} does not point into this arena; a kernel can reach only objects that it made", object));
  }
}

argument arena_argument(const arena_state* arena, const void* object, std::string type,
                        access allowed) {
  require_present(arena, "arena_pointer");
  const std::lock_guard lock(arena->mutex);
  const auto blocks = arena->blocks.blocks();
  return {.kind = argument::form::svm,
          .type = std::move(type),
          .data = object,
          .memory = {blocks.begin(), blocks.end()},
          .allowed = allowed,
          .linked = true};
}

}  // namespace detail

arena::arena(const context& device, sharing level)
    : inner_(std::make_shared<detail::arena_state>(device, level)) {}

std::size_t arena::bytes() const noexcept {
  if (!inner_) {
    return 0;
  }
  const std::lock_guard lock(inner_->mutex);
  return inner_->blocks.bytes();
}

}  // namespace copse

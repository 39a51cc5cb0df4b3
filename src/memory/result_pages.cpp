#include "memory/result_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <mutex>
#include <new>
#include <span>

#include <copse/detail/host_result.hpp>

#include "memory/answer_room.hpp"
#include "memory/huge_pages.hpp"
#include "memory/janitor.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/fork_guard.hpp"

namespace copse::detail {
namespace {

// The heap keeps smaller blocks by itself.
constexpr std::size_t least_kept_bytes = 2 * huge_page_bytes;
// Enough for a merged table that is a large part of what a machine can hold, beside its inputs.
constexpr std::size_t kept_share_of_host = 8;
// A loop that pauses for longer loses a small share of its time to new pages.
constexpr std::chrono::seconds most_time_kept{2};
constexpr std::align_val_t result_alignment{64};

/// A list, so that giving pages back needs no memory.
using page_runs = std::list<std::span<std::byte>>;

void unmap(const page_runs& runs) noexcept {
  for (const std::span<std::byte> run : runs) {
    munmap(run.data(), run.size());
  }
}

std::span<std::byte> map_huge_pages(std::size_t bytes) {
  std::size_t mapped = bytes + huge_page_bytes;
  void* const start =
      mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    return {};
  }
  void* aligned = start;
  auto* first = static_cast<std::byte*>(std::align(huge_page_bytes, bytes, aligned, mapped));
  munmap(start, bytes + huge_page_bytes - mapped);
  munmap(first + bytes, mapped - bytes);
  return {first, bytes};
}

class page_store {
 public:
  /// The start of the smallest run that is long enough, or nothing. Then as much is freed as is
  /// about to be mapped, so that the store adds nothing to the process's peak.
  std::span<std::byte> take(std::size_t bytes) {
    std::unique_lock lock(mutex_);
    const auto best = std::ranges::min_element(idle_, {}, [&](std::span<std::byte> run) {
      return run.size() >= bytes ? run.size() : SIZE_MAX;
    });
    if (best == idle_.end() || best->size() < bytes) {
      trim(lock, idle_bytes_ - std::min(idle_bytes_, bytes));
      return {};
    }
    const std::span<std::byte> taken = best->first(bytes);
    *best = best->subspan(bytes);
    idle_bytes_ -= bytes;
    if (best->empty()) {
      idle_.erase(best);
    }
    return taken;
  }

  void give_back(page_runs& used) noexcept {
    const std::span<std::byte> run = used.front();
    if (forked() || run.size() > most_idle_bytes_ ||
        madvise(run.data(), run.size(), MADV_FREE) != 0) {
      return unmap(used);
    }
    std::unique_lock lock(mutex_);
    idle_.splice(idle_.begin(), used);
    idle_bytes_ += run.size();
    last_use_ = janitor::clock::now();
    janitor_.call_at(last_use_ + most_time_kept);
    trim(lock, most_idle_bytes_);
  }

  void free_all() noexcept {
    std::unique_lock lock(mutex_);
    trim(lock, 0);
  }

 private:
  /// Frees the oldest, and releases the lock for that.
  void trim(std::unique_lock<std::mutex>& lock, std::size_t limit) noexcept {
    page_runs surplus;
    while (idle_bytes_ > limit) {
      idle_bytes_ -= idle_.back().size();
      surplus.splice(surplus.end(), idle_, std::prev(idle_.end()));
    }
    lock.unlock();
    unmap(surplus);
  }

  void tidy() noexcept {
    std::unique_lock lock(mutex_);
    if (janitor::clock::now() < last_use_ + most_time_kept) {
      return janitor_.call_at(last_use_ + most_time_kept);
    }
    trim(lock, 0);
  }

  const std::size_t most_idle_bytes_ =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) /
      kept_share_of_host;
  std::mutex mutex_;
  page_runs idle_;  // Newest first.
  std::size_t idle_bytes_ = 0;
  janitor::clock::time_point last_use_;
  janitor janitor_{[this] { tidy(); }};
};

/// It never ends, since results may outlive any static object.
page_store& kept_pages() {
  static auto* const store = new page_store;
  return *store;
}

struct lent_pages {
  lent_pages() = default;
  lent_pages(const lent_pages&) = delete;
  lent_pages& operator=(const lent_pages&) = delete;
  ~lent_pages() {
    if (!run.front().empty()) {
      kept_pages().give_back(run);
    }
  }

  page_runs run{1};
};

}  // namespace

std::shared_ptr<std::byte> result_memory(const context& device, std::size_t bytes) {
  if (bytes < least_kept_bytes) {
    return {static_cast<std::byte*>(operator new(bytes + 1, result_alignment)),
            [](std::byte* memory) { operator delete(memory, result_alignment); }};
  }
  const auto lent = std::make_shared<lent_pages>();
  std::span<std::byte>& run = lent->run.front();
  bytes = round_up(bytes, huge_page_bytes);
  run = kept_pages().take(bytes);
  if (run.empty()) {
    require_host_room(device, bytes);
    run = map_huge_pages(bytes);
    if (run.empty()) {
      throw std::bad_alloc();
    }
    provide_pages(device, run.data(), bytes);
  }
  return {lent, run.data()};
}

void free_idle_result_pages() noexcept { kept_pages().free_all(); }

}  // namespace copse::detail

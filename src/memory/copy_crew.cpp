#include "memory/copy_crew.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"
#include "runtime/interruption.hpp"
#include "runtime/worker_pool.hpp"

namespace copse::detail {
namespace {

// One thread copies about 5 GB/s to and from pinned memory; this many fill a PCIe 5 link.
constexpr std::size_t most_threads = 16;
// Data of n^2 times this size is quickest on n threads.
constexpr std::size_t bytes_per_thread = std::size_t{64} << 10;
// Small, so that all threads end a copy at nearly the same time.
constexpr std::size_t chunk_bytes = std::size_t{64} << 10;
static_assert(chunk_bytes % sink_granule == 0);
// Waking a thread takes about as long as a copy, so a helper stays awake between two.
constexpr std::chrono::microseconds patience{500};
// A smaller result may still be in the cache when it is used.
constexpr std::size_t least_uncached_bytes = std::size_t{16} << 20;

}  // namespace

std::size_t threads_for(std::size_t bytes) {
  // Asked once, since it is a system call.
  static const std::size_t cores =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, most_threads);
  return std::clamp<std::size_t>(static_cast<std::size_t>(std::sqrt(bytes / bytes_per_thread)), 1,
                                 cores);
}

void share_out(const context& device, std::size_t size, std::size_t share, std::size_t bytes,
               const std::function<void(std::size_t, std::size_t)>& work) {
  if (size <= share) {
    return size == 0 ? void() : work(0, size);
  }
  std::atomic<std::size_t> next = 0;
  const std::size_t threads = std::min(threads_for(bytes), divide_up(size, share));
  state_of(device).part<worker_pool>().run(threads - 1, [&] {
    try {
      for (std::size_t first = 0; (first = next.fetch_add(share)) < size;) {
        allow_interruption();
        work(first, std::min(share, size - first));
      }
    } catch (...) {
      next = size;
      throw;
    }
  });
}

template <class Change>
void copy_crew::announce(Change change) {
  {
    const std::lock_guard lock(mutex_);
    change();
  }
  news_.notify_all();
}

void copy_crew::run(const context& device, std::size_t bytes, bool shared,
                    const std::function<void(copy_crew&)>& lead) {
  copy_crew crew;
  crew.large_ = bytes >= least_uncached_bytes;
  const std::thread::id leader = std::this_thread::get_id();
  const std::size_t helpers = shared ? threads_for(bytes) - 1 : 0;
  state_of(device).part<worker_pool>().run(helpers, [&] {
    if (std::this_thread::get_id() != leader) {
      return crew.help();
    }
    const auto dismiss = [&] { crew.announce([&] { crew.over_ = true; }); };
    try {
      lead(crew);
    } catch (...) {
      dismiss();
      throw;
    }
    dismiss();
  });
}

void copy_crew::stage(void* piece, const void* source, std::size_t bytes) {
  enqueue({static_cast<std::byte*>(piece), static_cast<const std::byte*>(source), bytes,
           delivery::as_they_are, false});
}

void copy_crew::stage(void* piece, const byte_source& source, std::size_t first,
                      std::size_t bytes) {
  enqueue({static_cast<std::byte*>(piece), nullptr, bytes, delivery::as_they_are, false, &source,
           first});
}

void copy_crew::unstage(void* target, const void* piece, std::size_t bytes, delivery form) {
  enqueue(
      {static_cast<std::byte*>(target), static_cast<const std::byte*>(piece), bytes, form, large_});
}

void copy_crew::unstage(const byte_sink& sink, const void* piece, std::size_t first,
                        std::size_t bytes) {
  enqueue({nullptr, static_cast<const std::byte*>(piece), bytes, delivery::as_they_are, false,
           nullptr, first, &sink});
}

void copy_crew::enqueue(const copy& next) {
  if (queued_ == finished_ + slots_.size()) {
    finish(finished_ + 1);
  }
  slot& place = slots_[queued_ % slots_.size()];
  place.held = next;
  place.first_chunk = place.offered;
  announce([&] {
    place.offered += divide_up(next.bytes, chunk_bytes);
    ++queued_;
  });
}

void copy_crew::finish(std::size_t copies) {
  for (; finished_ < copies; ++finished_) {
    const slot& place = slots_[finished_ % slots_.size()];
    while (place.done != place.offered) {
      if (!take_chunk()) {
        std::this_thread::yield();
      }
    }
  }
}

bool copy_crew::slot::take_chunk() {
  for (std::size_t chunk = taken; chunk < offered;) {
    if (taken.compare_exchange_weak(chunk, chunk + 1)) {
      const std::size_t offset = (chunk - first_chunk) * chunk_bytes;
      const std::size_t bytes = std::min(chunk_bytes, held.bytes - offset);
      if (held.user != nullptr) {
        (*held.user)(held.source + offset, held.first + offset, bytes);
      } else if (held.maker != nullptr) {
        (*held.maker)(held.target + offset, held.first + offset, bytes);
      } else {
        (held.uncached ? deliver_uncached : deliver)(
            held.target + delivered_bytes(offset, held.form), held.source + offset, bytes,
            held.form);
      }
      ++done;
      return true;
    }
  }
  return false;
}

bool copy_crew::take_chunk() {
  const std::size_t oldest = queued_;
  for (std::size_t age = 0; age < slots_.size(); ++age) {
    if (slots_[(oldest + age) % slots_.size()].take_chunk()) {
      return true;
    }
  }
  return false;
}

void copy_crew::help() {
  using clock = std::chrono::steady_clock;
  for (auto last_busy = clock::now(); !over_;) {
    const std::size_t seen = queued_;
    if (take_chunk()) {
      last_busy = clock::now();
    } else if (clock::now() - last_busy < patience) {
      std::this_thread::yield();
    } else {
      std::unique_lock lock(mutex_);
      news_.wait(lock, [&] { return over_ || queued_ != seen; });
      last_busy = clock::now();
    }
  }
}

}  // namespace copse::detail

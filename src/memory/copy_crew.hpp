#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>

#include <copse/context.hpp>

#include "memory/delivery.hpp"

namespace copse::detail {

/// Threads that share a series of copies in host memory. One thread alone cannot keep a bus busy,
/// but drivers serve one thread at a time; so one leads, and the others only copy.
class copy_crew {
 public:
  /// Calls `lead` on this thread, and if `shared`, with as many helpers as suit copies of `bytes`
  /// in all.
  static void run(const context& device, std::size_t bytes, bool shared,
                  const std::function<void(copy_crew&)>& lead);

  /// These two are for the leader. Pieces are used again, and so are best kept in the cache.
  void stage(void* piece, const void* source, std::size_t bytes);
  void unstage(void* target, const void* piece, std::size_t bytes, delivery form);

 private:
  void copy(void* target, const void* source, std::size_t bytes, delivery form);
  /// Copies a chunk, if any is left.
  bool take_chunk();
  void help();
  template <class Change>
  void announce(Change change);

  /// Whether the copies are more in all than a cache would keep.
  bool large_ = false;

  /// The copy at hand. It changes only while every chunk is done.
  std::byte* target_ = nullptr;
  const std::byte* source_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t first_chunk_ = 0;
  delivery form_ = delivery::as_they_are;
  bool uncached_ = false;

  /// Chunks are numbered across all the copies.
  std::atomic<std::size_t> offered_ = 0;
  std::atomic<std::size_t> taken_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> over_ = false;
  std::mutex mutex_;
  std::condition_variable news_;
};

/// How many threads get through `bytes` of host memory soonest.
std::size_t threads_for(std::size_t bytes);

}  // namespace copse::detail

#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>

#include <copse/context.hpp>

namespace copse::detail {

/// What becomes of elements on their way to the host.
enum class delivery {
  as_they_are,
  /// Rows become signed 64-bit numbers, with -1 for `npos`.
  widened
};

/// How many bytes arrive for so many that were sent.
constexpr std::size_t delivered_bytes(std::size_t bytes, delivery form) {
  return form == delivery::widened ? 2 * bytes : bytes;
}

/// Threads that share a series of copies in host memory. One thread alone cannot keep a bus busy,
/// but drivers serve one thread at a time; so one leads, and the others only copy.
class copy_crew {
 public:
  /// Calls `lead` on this thread, with as many helpers as suit copies of `bytes` in all.
  static void run(const context& device, std::size_t bytes, delivery form,
                  const std::function<void(copy_crew&)>& lead);

  /// For the leader. As `std::memcpy`.
  void copy(void* target, const void* source, std::size_t bytes,
            delivery form = delivery::as_they_are);

 private:
  /// Copies a chunk, if any is left.
  bool take_chunk();
  void help();
  template <class Change>
  void announce(Change change);

  /// The copy at hand. It changes only while every chunk is done.
  std::byte* target_ = nullptr;
  const std::byte* source_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t first_chunk_ = 0;
  delivery form_ = delivery::as_they_are;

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

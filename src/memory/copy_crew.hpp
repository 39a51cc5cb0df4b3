#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>

#include <copse/context.hpp>

#include "memory/delivery.hpp"

namespace copse::detail {

/// Writes the `bytes` from `first` on of something that does not lie in memory as it is needed.
/// Both are multiples of 16, but for the last part. Threads call it side by side; it cannot throw.
using byte_source = std::function<void(std::byte* target, std::size_t first, std::size_t bytes)>;

/// Uses the `bytes` from `first` on of something that need not be kept. Both are multiples of
/// `sink_granule`, but for the last part. Threads call it side by side; it cannot throw.
using byte_sink =
    std::function<void(const std::byte* source, std::size_t first, std::size_t bytes)>;
inline constexpr std::size_t sink_granule = 8192;

/// Threads that share a queue of copies in host memory. One thread alone cannot keep a bus busy,
/// but drivers serve one thread at a time; so one leads, and the others copy meanwhile.
class copy_crew {
 public:
  /// Calls `lead` on this thread, and if `shared`, with as many helpers as suit copies of `bytes`
  /// in all. It must finish the copies that it queues.
  static void run(const context& device, std::size_t bytes, bool shared,
                  const std::function<void(copy_crew&)>& lead);

  /// These four queue a copy. Pieces are used again, and so are best kept in the cache.
  void stage(void* piece, const void* source, std::size_t bytes);
  void stage(void* piece, const byte_source& source, std::size_t first, std::size_t bytes);
  void unstage(void* target, const void* piece, std::size_t bytes, delivery form);
  void unstage(const byte_sink& sink, const void* piece, std::size_t first, std::size_t bytes);

  /// How many copies have been queued so far.
  [[nodiscard]] std::size_t queued() const { return queued_; }
  /// Helps until the first so many are done.
  void finish(std::size_t copies);

  /// Finishes all copies at its end, which must come before that of their memory.
  class finisher {
   public:
    explicit finisher(copy_crew& crew) : crew_(crew) {}
    finisher(const finisher&) = delete;
    finisher& operator=(const finisher&) = delete;
    ~finisher() { crew_.finish(crew_.queued()); }

   private:
    copy_crew& crew_;
  };

 private:
  struct copy {
    std::byte* target;
    const std::byte* source;
    std::size_t bytes;
    delivery form;
    bool uncached;
    /// In place of `source`, from the byte `first` on.
    const byte_source* maker = nullptr;
    std::size_t first = 0;
    /// In place of `target`, likewise.
    const byte_sink* user = nullptr;
  };

  /// A place in the queue. Its chunks are numbered across all the copies that it has held.
  struct alignas(64) slot {
    /// These two change only while every chunk is done.
    copy held{};
    std::size_t first_chunk = 0;
    std::atomic<std::size_t> offered = 0;
    std::atomic<std::size_t> taken = 0;
    std::atomic<std::size_t> done = 0;

    /// Copies a chunk, if any is left.
    bool take_chunk();
  };

  void enqueue(const copy& next);
  /// From the oldest copy that has one left.
  bool take_chunk();
  void help();
  template <class Change>
  void announce(Change change);

  std::array<slot, 8> slots_;
  std::atomic<std::size_t> queued_ = 0;
  /// Only the leader uses it.
  std::size_t finished_ = 0;
  /// Whether the copies are more in all than a cache would keep.
  bool large_ = false;
  std::atomic<bool> over_ = false;
  std::mutex mutex_;
  std::condition_variable news_;
};

/// How many threads get through `bytes` of host memory soonest.
std::size_t threads_for(std::size_t bytes);

/// Calls `work(first, count)` for each `share` of `size` things, on as many threads as suit a job
/// that touches `bytes`. Throws what any of them throws, and can be interrupted.
void share_out(const context& device, std::size_t size, std::size_t share, std::size_t bytes,
               const std::function<void(std::size_t first, std::size_t count)>& work);

}  // namespace copse::detail

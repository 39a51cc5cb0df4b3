#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace copse::detail {

/// Does a chore on a thread of its own, which starts on first use, for those who may not wait.
class janitor {
 public:
  using clock = std::chrono::steady_clock;

  explicit janitor(std::function<void()> chore) : chore_(std::move(chore)) {}
  janitor(const janitor&) = delete;
  janitor& operator=(const janitor&) = delete;
  ~janitor() { dismiss(); }

  /// Has the chore done at that time, unless it is due sooner. Nothing comes of it if no thread can
  /// be started, or once the process exits.
  void call_at(clock::time_point time) noexcept;
  /// Waits for a chore that has begun. No other will.
  void dismiss() noexcept;

 private:
  static constexpr clock::time_point never = clock::time_point::max();

  void serve();

  std::function<void()> chore_;
  std::mutex mutex_;
  std::condition_variable called_;
  clock::time_point due_ = never;
  bool dismissed_ = false;
  std::thread thread_;
};

}  // namespace copse::detail

#include "memory/janitor.hpp"

#include <atomic>
#include <cstdlib>
#include <exception>

#include "runtime/fork_guard.hpp"

namespace copse::detail {
namespace {

// A chore may wait for an event of the user's, which only a static destructor sets, or nothing.
constexpr std::chrono::seconds most_time_for_last_chores{5};

std::atomic<int> running_chores = 0;
std::atomic<bool> chores_ended = false;

/// A context that is never destroyed keeps its janitor, which must not meet a driver that is being
/// torn down.
void end_chores() {
  chores_ended = true;
  const auto limit = janitor::clock::now() + most_time_for_last_chores;
  while (running_chores != 0 && !forked() && janitor::clock::now() < limit) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

void janitor::call_at(clock::time_point time) noexcept {
  const std::lock_guard lock(mutex_);
  if (dismissed_ || time >= due_) {
    return;
  }
  try {
    if (!thread_.joinable()) {
      // The driver has started by now, so this runs before its own handlers.
      [[maybe_unused]] static const int registered = std::atexit(end_chores);
      thread_ = std::thread([this] { serve(); });
    }
    due_ = time;
    called_.notify_one();
  } catch (const std::exception&) {
    // The next call tries again.
  }
}

void janitor::dismiss() noexcept {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  called_.notify_one();
  if (thread_.joinable()) {
    thread_.join();
  }
}

void janitor::serve() {
  std::unique_lock lock(mutex_);
  while (!dismissed_) {
    if (due_ == never) {
      called_.wait(lock);
    } else if (const clock::time_point due = due_; clock::now() < due) {
      called_.wait_until(lock, due);
    } else {
      due_ = never;
      lock.unlock();
      ++running_chores;
      if (!chores_ended) {
        chore_();
      }
      --running_chores;
      lock.lock();
    }
  }
}

}  // namespace copse::detail

#include "runtime/worker_pool.hpp"

#include <exception>
#include <system_error>

namespace copse::detail {

struct worker_pool::job {
  const std::function<void()>& work;
  std::size_t running = 0;
  std::exception_ptr failure{};

  /// The lock is held before and after, but not during the work.
  void take_part(std::unique_lock<std::mutex>& lock) {
    ++running;
    lock.unlock();
    try {
      work();
      lock.lock();
    } catch (...) {
      lock.lock();
      failure = failure ? failure : std::current_exception();
    }
    --running;
  }
};

worker_pool::~worker_pool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  offered_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

void worker_pool::run(std::size_t helpers, const std::function<void()>& work) {
  job shared{work};
  std::unique_lock lock(mutex_);
  try {
    while (threads_.size() < helpers) {
      threads_.emplace_back([this] { serve(); });
    }
  } catch (const std::system_error&) {
    // The process may start no more threads. The work only takes longer.
  }
  offers_.insert(offers_.end(), helpers, &shared);
  if (helpers != 0) {
    offered_.notify_one();
  }
  shared.take_part(lock);
  std::erase(offers_, &shared);
  ended_.wait(lock, [&] { return shared.running == 0; });
  if (shared.failure) {
    std::rethrow_exception(shared.failure);
  }
}

void worker_pool::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    offered_.wait(lock, [&] { return closing_ || !offers_.empty(); });
    if (closing_) {
      return;
    }
    job* taken = offers_.front();
    offers_.pop_front();
    // Each wakes the next two, which spares the caller the wait for all those wake-ups.
    for (std::size_t next = 0; next < 2 && next < offers_.size(); ++next) {
      offered_.notify_one();
    }
    taken->take_part(lock);
    ended_.notify_all();
  }
}

}  // namespace copse::detail

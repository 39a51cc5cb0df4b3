#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <copse/context.hpp>

namespace copse::detail {

/// A context's threads, started on first use and kept: a new thread's first OpenCL call can take
/// longer than a batch of a million queries.
class worker_pool {
 public:
  explicit worker_pool(const context_state& /*state*/) {}
  worker_pool(const worker_pool&) = delete;
  worker_pool& operator=(const worker_pool&) = delete;
  ~worker_pool();

  /// Runs `work` on this thread, and on up to `helpers` more if they are free before it ends here.
  /// Returns when all have ended, and throws what any of them threw.
  void run(std::size_t helpers, const std::function<void()>& work);

 private:
  struct job;

  void serve();

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable ended_;
  std::deque<job*> offers_;
  std::vector<std::thread> threads_;
  bool closing_ = false;
};

}  // namespace copse::detail

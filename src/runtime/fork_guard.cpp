#include "runtime/fork_guard.hpp"

#include <new>

#include <pthread.h>
#include <unistd.h>

#include <copse/error.hpp>

namespace copse::detail {

std::atomic<bool> driver_left_behind = false;

void refuse_after_fork() {
  throw usage_error(
      "this process is a fork of one that had used OpenCL, which does not survive a fork; spawn a "
      "new process instead (in Python, multiprocessing's start method 'spawn'), or fork before the "
      "first use of Copse");
}

void claim_driver() {
  require_unforked();
  // Another thread may fork before the handler below is in place, or while this one holds its lock.
  static std::atomic<pid_t> claimant = 0;
  const pid_t self = getpid();
  if (pid_t earlier = 0; !claimant.compare_exchange_strong(earlier, self) && earlier != self) {
    refuse_after_fork();
  }
  [[maybe_unused]] static const bool watching = [] {
    if (pthread_atfork(nullptr, nullptr, [] { driver_left_behind = true; }) != 0) {
      throw std::bad_alloc();
    }
    return true;
  }();
}

}  // namespace copse::detail

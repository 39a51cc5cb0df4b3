#pragma once

#include <atomic>

// A forked child has its parent's OpenCL objects and locks, but none of the threads behind them. It
// can neither use nor release them, and cannot start the driver anew.

namespace copse::detail {

extern std::atomic<bool> driver_left_behind;

/// Whether this process was forked from one that had used OpenCL through Copse. If so, a destructor
/// must neither call the driver nor take a lock, which a thread of the parent may have held.
inline bool forked() noexcept { return driver_left_behind.load(std::memory_order_relaxed); }

[[noreturn]] void refuse_after_fork();

/// Throws `usage_error` if `forked()`. Costs one load. Call it before taking any lock.
inline void require_unforked() {
  if (forked()) {
    refuse_after_fork();
  }
}

/// The same, for a call that may be the process's first use of OpenCL.
void claim_driver();

}  // namespace copse::detail

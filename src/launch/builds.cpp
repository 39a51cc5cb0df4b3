#include "launch/builds.hpp"

#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <mutex>

#include <copse/detail/first_run.hpp>

#include "launch/compiler.hpp"
#include "runtime/exit_wait.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

using pending_build = std::shared_future<std::shared_ptr<built_program>>;

std::atomic<compile_listener> listener = nullptr;

/// Tells when the builds of the process have kept it waiting long enough for a word to the user.
class compile_clock {
 public:
  using clock = std::chrono::steady_clock;

  /// For a build that was begun at `start`, and was last seen running at `before`.
  bool is_due(clock::time_point start, clock::time_point before, clock::time_point now) {
    const std::lock_guard lock(mutex_);
    if (now - start < most_cached_time) {
      return false;
    }
    if (now - last_ > pause) {
      spent_ = {};
    }
    const bool was_due = spent_ >= patience;
    spent_ += now - (before - start < most_cached_time ? start : before);
    last_ = now;
    return !was_due && spent_ >= patience;
  }

 private:
  // No driver says whether it has a program in its own cache, but one that has takes less than
  // this.
  static constexpr std::chrono::milliseconds most_cached_time{120};
  static constexpr std::chrono::milliseconds patience{500};
  // After so long without compiling, the user is at another job.
  static constexpr std::chrono::seconds pause{10};

  std::mutex mutex_;
  clock::duration spent_{};
  clock::time_point last_{};
};

void await_build(const pending_build& build, const device_info& device) {
  static auto* const waits = new compile_clock;
  const auto start = compile_clock::clock::now();
  try {
    for (auto now = start; build.wait_for(time_between_looks) == std::future_status::timeout;) {
      const auto before = std::exchange(now, compile_clock::clock::now());
      if (const compile_listener tell = listener;
          tell != nullptr && waits->is_due(start, before, now)) {
        tell("Copse is compiling kernels for " + device.name + ", which later runs will reuse");
      }
      allow_interruption();
    }
  } catch (...) {
    await_at_exit([build] { build.wait(); });
    throw;
  }
}

struct context_builds {
  explicit context_builds(const context_state& /*state*/) {}

  std::mutex mutex;
  std::map<std::string, std::shared_ptr<const pending_build>> by_key;
};

}  // namespace

void listen_for_compiling(compile_listener tell) noexcept { listener = tell; }

std::shared_ptr<built_program> build_program(const context& device, const expanded_source& source,
                                             const program_options& options) {
  context_state& state = state_of(device);
  auto& known = state.part<context_builds>();
  const compilation job(state, source, options);
  for (;;) {
    std::unique_lock lock(known.mutex);
    auto& entry = known.by_key[job.key()];
    const bool own = !entry || !source.complete;
    // On a thread of its own, so that this one is free to take signals.
    const auto build = own ? std::make_shared<const pending_build>(std::async(job)) : entry;
    // The end of an earlier one may wait for its thread, which must not be under the lock.
    const auto earlier = std::exchange(entry, build);
    lock.unlock();
    await_build(*build, device.device());
    try {
      return build->get();
    } catch (...) {
      lock.lock();
      if (entry == build) {
        entry.reset();
      }
      // What made another call's build fail may be over.
      if (own) {
        throw;
      }
    }
  }
}

}  // namespace copse::detail

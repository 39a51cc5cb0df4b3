#include "runtime/exit_wait.hpp"

#include <chrono>
#include <mutex>
#include <new>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/fork_guard.hpp"
#include "runtime/main_thread.hpp"

namespace copse::detail {
namespace {

// A command whose turn has come starts at once, unless it waits for an event of the user's. That
// event may be set only by a static destructor, or never.
constexpr std::chrono::seconds most_time_queued{1};
// Far longer than any compilation. A kernel too may be waiting for the host.
constexpr std::chrono::seconds most_time_started{60};
constexpr std::chrono::milliseconds exit_poll_time{1};

struct open_contexts {
  std::mutex mutex;
  std::vector<std::weak_ptr<context_state>> states;
  std::vector<std::function<void()>> other_waits;
};

open_contexts& all_contexts() {
  // It is never destroyed, since a static destructor may open a context.
  static auto* const all = new open_contexts;
  return *all;
}

bool ends_in_time(const cl::Event& command) {
  const auto start = std::chrono::steady_clock::now();
  for (cl_int status = 0; (status = status_of(command)) > CL_COMPLETE;) {
    if (std::chrono::steady_clock::now() - start >
        (status == CL_QUEUED ? most_time_queued : most_time_started)) {
      return false;
    }
    std::this_thread::sleep_for(exit_poll_time);
  }
  return true;
}

void await_work_of(context_state& state) {
  const std::vector<cl::Event> commands = state.watched_commands();
  state.queue().flush();
  for (const cl::Event& command : commands) {
    if (!ends_in_time(command)) {
      return;
    }
  }
}

struct exit_watch {
  ~exit_watch() {
    if (forked()) {
      return;
    }
    try {
      open_contexts& all = all_contexts();
      const std::lock_guard lock(all.mutex);
      for (const auto& wait : std::exchange(all.other_waits, {})) {
        wait();
      }
      for (const auto& known : all.states) {
        if (const auto state = known.lock()) {
          await_work_of(*state);
        }
      }
    } catch (const std::bad_alloc&) {
      // The exit must go on.
    }
  }
};

/// An `atexit` handler would come too late: the compiler makes static objects as it works, and the
/// latest are destroyed first. The exiting thread's own objects go before them all. On any other
/// thread than the main one, they would also go, and block it, when only that thread ends.
bool watch_if_main_thread() noexcept {
  if (!on_main_thread()) {
    return false;
  }
  thread_local const exit_watch watch;
  return true;
}

// The main thread may leave all use of Copse to others.
[[maybe_unused]] const bool watched_from_the_start = watch_if_main_thread();

}  // namespace

void await_at_exit(const std::shared_ptr<context_state>& state) {
  watch_if_main_thread();  // Another thread may have loaded the library.
  open_contexts& all = all_contexts();
  const std::lock_guard lock(all.mutex);
  std::erase_if(all.states, [](const auto& known) { return known.expired(); });
  all.states.push_back(state);
}

void await_at_exit(std::function<void()> wait) {
  open_contexts& all = all_contexts();
  const std::lock_guard lock(all.mutex);
  all.other_waits.push_back(std::move(wait));
}

}  // namespace copse::detail

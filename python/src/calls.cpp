#include "calls.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include <unistd.h>

#include <copse/detail/first_run.hpp>
#include <copse/error.hpp>

#include "runtime/context_state.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/interruption.hpp"
#include "runtime/main_thread.hpp"

namespace copse::python {
namespace {

using steady = std::chrono::steady_clock;

// Taking the GIL may cost a wait of 5 ms.
constexpr std::chrono::milliseconds time_between_checks{100};

std::atomic<int> running_calls = 0;
std::atomic<bool> exiting = false;

struct running_call {
  PyThreadState* thread;
  steady::time_point next_check;
  /// What a signal handler has raised.
  std::exception_ptr raised{};
};
thread_local running_call* current_call = nullptr;

/// Python ends a daemon thread that asks for the GIL during its exit, by unwinding through code
/// that does not allow that.
void take_gil(PyThreadState* thread) noexcept {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    for (;;) {
      pause();
    }
  }
}

/// Runs Python's code in the middle of a call, which will end with what that raises.
template <class Code>
void with_gil(Code code) {
  take_gil(current_call->thread);
  try {
    code();
  } catch (...) {
    current_call->raised = std::current_exception();
  }
  PyEval_SaveThread();
}

bool is_asked_to_stop() {
  if (!current_call->raised && !exiting && steady::now() >= current_call->next_check &&
      detail::on_main_thread()) {
    with_gil([] {
      if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
      }
    });
    current_call->next_check = steady::now() + time_between_checks;
  }
  return current_call->raised || exiting;
}

void tell_of_compiling(const std::string& line) {
  if (current_call != nullptr && !exiting) {
    with_gil([&] { nb::module_::import_("copse._notice").attr("show")(line.c_str()); });
  }
}

template <class Lock>
void take_turn(Lock& lock) {
  while (!lock.try_lock() && !lock.try_lock_for(detail::time_between_looks)) {
    detail::allow_interruption();
  }
}

}  // namespace

void without_gil(const std::function<void()>& work) {
  detail::require_unforked();
  if (current_call != nullptr) {
    throw usage_error("a signal handler cannot use Copse while it interrupts a call of Copse");
  }
  ++running_calls;
  running_call own{PyEval_SaveThread(), steady::now() + time_between_checks};
  current_call = &own;
  detail::interruption_check = is_asked_to_stop;
  std::exception_ptr failure;
  try {
    destroy_idle_contexts();
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  detail::interruption_check = nullptr;
  current_call = nullptr;
  --running_calls;
  take_gil(own.thread);
  if (own.raised || failure) {
    std::rethrow_exception(own.raised ? own.raised : failure);
  }
}

void locked_context::run(call_kind kind, const std::function<void()>& work) {
  without_gil([&] {
    detail::state_of(device).bound_backlog();
    std::unique_lock turn(turnstile_, std::defer_lock);
    take_turn(turn);
    if (kind == call_kind::reading) {
      std::shared_lock shared(lock_, std::defer_lock);
      take_turn(shared);
      turn.unlock();
      return work();
    }
    std::unique_lock alone(lock_, std::defer_lock);
    take_turn(alone);
    std::optional<detail::uninterrupted> to_the_end;
    if (kind == call_kind::writing_at_once) {
      detail::state_of(device).await_long_work();
      to_the_end.emplace();
    }
    work();
  });
}

void show_compiling() { detail::listen_for_compiling(tell_of_compiling); }

void end_calls_at_exit() {
  Py_AtExit([] {
    exiting = true;
    while (running_calls != 0 && !detail::forked()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
}

}  // namespace copse::python

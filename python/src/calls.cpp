#include "calls.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include <unistd.h>

#include <copse/error.hpp>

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

void check_signals() {
  // What undoes an interrupted call is not interrupted again.
  detail::interruption_check = nullptr;
  if (exiting) {
    throw error("the interpreter is exiting");
  }
  if (steady::now() >= current_call->next_check && detail::on_main_thread()) {
    take_gil(current_call->thread);
    const std::exception_ptr raised =
        PyErr_CheckSignals() != 0 ? std::make_exception_ptr(nb::python_error()) : nullptr;
    PyEval_SaveThread();
    if (raised) {
      std::rethrow_exception(raised);
    }
    current_call->next_check = steady::now() + time_between_checks;
  }
  detail::interruption_check = check_signals;
}

}  // namespace

void without_gil(const std::function<void()>& work, bool interruptible) {
  detail::require_unforked();
  if (current_call != nullptr) {
    throw usage_error("a signal handler cannot use Copse while it interrupts a call of Copse");
  }
  ++running_calls;
  running_call own{PyEval_SaveThread(), steady::now() + time_between_checks};
  current_call = &own;
  detail::interruption_check = interruptible ? check_signals : nullptr;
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
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void locked_context::run(call_kind kind, const std::function<void()>& work) {
  const auto locked_work = [&] {
    std::unique_lock turn(turnstile_);
    if (kind == call_kind::reading) {
      const std::shared_lock shared(lock_);
      turn.unlock();
      return work();
    }
    const std::lock_guard alone(lock_);
    work();
  };
  without_gil(locked_work, kind != call_kind::writing_at_once);
}

void end_calls_at_exit() {
  Py_AtExit([] {
    exiting = true;
    while (running_calls != 0 && !detail::forked()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
}

}  // namespace copse::python

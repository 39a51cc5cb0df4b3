#pragma once

// How a call leaves Python for the library: without the GIL, open to Ctrl-C, and never during an
// edit on another thread.

#include <functional>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string_view>
#include <type_traits>

#include <nanobind/nanobind.h>
#include <copse/context.hpp>

#include "disposal.hpp"

namespace copse::python {

namespace nb = nanobind;

enum class call_kind {
  reading,
  /// It changes something that Python holds, and so runs alone.
  writing,
  /// The same, and it could not be undone halfway.
  writing_at_once
};

/// A context, and the lock on all that has been made from it.
class locked_context {
 public:
  explicit locked_context(std::string_view selector)
      : device(without_wait_at_end(context(selector))) {}

  void run(call_kind kind, const std::function<void()>& work);

  const context device;

 private:
  /// Keeps new readers from starving a writer.
  std::timed_mutex turnstile_;
  std::shared_timed_mutex lock_;
};

/// `work` may not touch Python's objects.
void without_gil(const std::function<void()>& work);

template <call_kind Kind = call_kind::reading, class Work>
auto call(locked_context& owner, Work work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    owner.run(Kind, work);
  } else {
    std::optional<decltype(work())> result;
    owner.run(Kind, [&] { result.emplace(work()); });
    return std::move(*result);
  }
}

/// Has copse._notice tell the user when a call waits for the compiler.
void show_compiling();

/// Has the interpreter's exit wait for calls on daemon threads, before the driver is torn down.
void end_calls_at_exit();

}  // namespace copse::python

#pragma once

#include <functional>
#include <memory>

#include "runtime/context_state.hpp"

namespace copse::detail {

/// If the context is alive when the main thread exits, its work is awaited before any static object
/// is destroyed. PoCL compiles a kernel on a thread of its own after the launch, and crashes if the
/// compiler's static objects go meanwhile.
void await_at_exit(const std::shared_ptr<context_state>& state);

/// The same for other work that uses the driver, which `wait` waits for.
void await_at_exit(std::function<void()> wait);

}  // namespace copse::detail

#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include <copse/event.hpp>

#include "runtime/context_state.hpp"

namespace copse::detail {

struct event_state {
  /// Null for a user's own event.
  std::shared_ptr<context_state> owner{};
  /// The call's first and last commands; null if the call has blocked until they were done.
  cl::Event first{};
  cl::Event last{};
  std::chrono::nanoseconds host_time{};
  std::size_t work_group_size = 0;
};

event make_event(event_state state);

}  // namespace copse::detail

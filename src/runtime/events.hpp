#pragma once

#include <chrono>
#include <cstddef>

#include <copse/event.hpp>

namespace copse::detail {

/// One event for all the work from the start of `first` to the end of `last`.
event span_events(const event& first, const event& last);

/// The event of a call that has blocked until its work was done.
event finished_event(std::chrono::nanoseconds time, std::size_t work_group_size);

}  // namespace copse::detail

#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

#include <copse/context.hpp>
#include <copse/event.hpp>

namespace copse::detail {

/// One event for all the work from the start of `first` to the end of `last`.
event span_events(const event& first, const event& last);

/// Ends once the work that the context's queue has so far, and `earlier`, are done.
event marker(const context& device, const std::vector<cl_event>& earlier = {});

/// The event of a call that has blocked until its work was done.
event finished_event(std::chrono::nanoseconds time, std::size_t work_group_size);

}  // namespace copse::detail

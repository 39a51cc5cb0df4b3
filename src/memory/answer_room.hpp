#pragma once

#include <cstddef>
#include <cstdint>

#include <copse/context.hpp>

// Linux grants more memory than it has, and kills the process that touches too much. So what may
// not fit is refused beforehand. Both functions throw `out_of_memory`, and cost little for a size
// that is far from the limit.

namespace copse::detail {

/// For an answer that is yet to be allocated: `count` elements of `bytes_each` on the device, and
/// the copies that this thread's `planned_copies` announces.
void require_answer_room(const context& device, std::uint64_t count, std::size_t bytes_each);

/// For host memory that is about to be touched for the first time.
void require_host_room(const context& device, std::uint64_t bytes);

}  // namespace copse::detail

#pragma once

// Host memory for results. New pages take longer to get than a result takes to cross the bus, so
// the process keeps some of those that results have left. The system may take them back at will.

#include <cstddef>
#include <memory>

#include <copse/context.hpp>

namespace copse::detail {

/// Of unspecified content, and aligned to 64 bytes. It may outlive the context, and its end never
/// waits. Throws `out_of_memory` if the host lacks the room.
std::shared_ptr<std::byte> result_memory(const context& device, std::size_t bytes);

void free_idle_result_pages() noexcept;

}  // namespace copse::detail

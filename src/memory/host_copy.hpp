#pragma once

// The one way in which data crosses between the host's heap and the device. The calls are ordered
// behind the work enqueued so far, and block.

#include <cstddef>

#include <copse/context.hpp>

#include "memory/copy_crew.hpp"
#include "memory/device_copy.hpp"

namespace copse::detail {

void copy_to_device(const context& device, const void* source, block_place to, std::size_t bytes);
void copy_to_device(const context& device, const byte_source& source, block_place to,
                    std::size_t bytes);
void copy_to_host(const context& device, block_place from, const byte_sink& sink,
                  std::size_t bytes);
void copy_to_host(const context& device, block_place from, void* target, std::size_t bytes,
                  delivery form = delivery::as_they_are);

}  // namespace copse::detail

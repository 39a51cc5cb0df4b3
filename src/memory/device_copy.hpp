#pragma once

#include <cstddef>

#include <copse/context.hpp>

#include "memory/block.hpp"

namespace copse::detail {

struct block_place {
  const block& memory;
  std::size_t offset;
};

/// Copies between blocks of any kinds. Only enqueues.
void copy_on_device(const context& device, block_place from, block_place to, std::size_t bytes);

}  // namespace copse::detail

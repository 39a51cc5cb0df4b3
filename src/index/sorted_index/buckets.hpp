#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "algorithms/sort.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {

struct built_buckets {
  std::shared_ptr<allocation> memory;
  std::uint32_t steps;
  bool smooth;
};

/// Builds the links and buckets over sorted keys, within `most_bytes` if the first level allows.
/// After `steps` splitters, up to `most_steps`, a run has 2^(whole_shift - steps) keys.
built_buckets build_buckets(const library_program& kernels, const word_entries& sorted,
                            std::uint32_t whole_shift, std::uint32_t most_steps,
                            std::size_t most_bytes);

}  // namespace copse::detail

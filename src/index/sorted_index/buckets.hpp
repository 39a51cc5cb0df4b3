#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "algorithms/sort.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {

/// The number of splitter steps that makes a search cheapest, judged on a sample of the keys.
/// After `steps` of them, a segment has 2^(whole_shift - steps) keys.
std::uint32_t choose_steps(const library_program& kernels, const word_entries& sorted,
                           std::uint32_t whole_shift, std::uint32_t most_steps);

/// Writes the links of segments of 2^shift keys, and gives the buckets below them. These take at
/// most `most_bytes`, unless the first level alone takes more.
std::shared_ptr<allocation> build_buckets(const library_program& kernels,
                                          const word_entries& sorted, std::uint32_t shift,
                                          std::uint32_t steps, const region& links,
                                          std::size_t most_bytes);

}  // namespace copse::detail

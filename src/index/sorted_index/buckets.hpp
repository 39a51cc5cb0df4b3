#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "algorithms/sort.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {

/// As in kernels/sorted_build.cl.
struct bucket_plan {
  std::uint32_t keys_in_ten;
  std::uint32_t leaf_keys;
};

struct layout_choice {
  std::uint32_t steps;
  bucket_plan plan;
};

/// The splitter steps and the buckets that make a search cheapest, judged on a sample of the keys.
/// After `steps` of them, a segment has 2^(whole_shift - steps) keys.
layout_choice choose_layout(const library_program& kernels, const word_entries& sorted,
                            std::uint32_t whole_shift, std::uint32_t most_steps);

/// Writes the links of segments of 2^shift keys, and gives the buckets below them. These take at
/// most `most_bytes`, unless the first level alone takes more.
std::shared_ptr<allocation> build_buckets(const library_program& kernels,
                                          const word_entries& sorted, std::uint32_t shift,
                                          layout_choice choice, const region& links,
                                          std::size_t most_bytes);

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "algorithms/sort.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {

/// As in kernels/sorted_build.cl.
struct bucket_plan {
  /// The mean number of keys in ten buckets, and the most in a leaf.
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

struct bucket_level {
  region buckets;
  std::uint32_t count;
};

/// An index's buckets, in scratch.
struct bucket_draft {
  /// A bucket for each segment.
  region links;
  std::vector<bucket_level> levels{};

  [[nodiscard]] std::size_t bytes() const;
  void copy_to(const region& target) const;
};

/// The buckets for segments of 2^shift keys. They take at most `most_bytes`, unless the first level
/// alone takes more.
bucket_draft build_buckets(const library_program& kernels, const word_entries& sorted,
                           std::uint32_t shift, bucket_plan plan, std::size_t most_bytes);

}  // namespace copse::detail

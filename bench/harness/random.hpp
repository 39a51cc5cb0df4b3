#pragma once

// Random values as functions of a counter, so that any thread can make any part of a data set.

#include <bit>
#include <cstddef>
#include <cstdint>

namespace bench {

/// Each use has its own sequence, so that keys, queries and samples are independent.
enum class stream : std::uint64_t {
  gaps,
  sizes,
  places,
  low_words,
  hits,
  misses,
  mix,
  roots,
  sample
};

/// Value `position` of a SplitMix64 sequence.
constexpr std::uint64_t random_bits(stream use, std::uint64_t position) {
  std::uint64_t bits =
      ((static_cast<std::uint64_t>(use) << 56) + position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// In `[0, limit)`, for a limit up to 2^32.
constexpr std::size_t random_below(std::size_t limit, stream use, std::uint64_t position) {
  return ((random_bits(use, position) >> 32) * limit) >> 32;
}

/// In `(0, 1)`.
constexpr double random_fraction(stream use, std::uint64_t position) {
  return (static_cast<double>(random_below(std::size_t{1} << 32, use, position)) + 0.5) * 0x1p-32;
}

/// A fixed random permutation of `[0, count)`.
constexpr std::size_t permuted(std::size_t position, std::size_t count) {
  const auto bits = static_cast<unsigned>(std::bit_width(count - 1));
  const std::size_t mask = (std::size_t{1} << bits) - 1;
  // Each step permutes the enclosing power of two; following the cycle leads back below `count`.
  do {
    for (int round = 0; round < 3; ++round) {
      position = (position * 0x9e3779b97f4a7c15 + 0x2545f491) & mask;
      position ^= position >> (bits / 2 + 1);
    }
  } while (position >= count);
  return position;
}

}  // namespace bench

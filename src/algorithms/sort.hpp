#pragma once

#include <cstddef>

#include "memory/region.hpp"

namespace copse::detail {

/// Unsigned words of 4, 8 or 16 bytes with their rows, on the device.
struct word_entries {
  /// Scratch of the holder's own.
  region words;
  /// Null if each row is its position. It may be a user's array, so it is never written.
  region rows;
  std::size_t size;
  std::size_t word_bytes;
};

/// A stable radix sort of fewer than 2^32 entries. Skips digits in which all words agree, and
/// leaves sorted input as it is. Blocks once, to learn which.
word_entries sort(word_entries input);

}  // namespace copse::detail

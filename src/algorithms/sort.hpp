#pragma once

#include <cstddef>
#include <cstdint>

#include "memory/region.hpp"

namespace copse::detail {

/// Unsigned words of 4, 8 or 16 bytes with their rows, on the device. Either may be a user's array.
struct word_entries {
  region words;
  /// Null if each row is its position.
  region rows;
  std::size_t size;
  std::size_t word_bytes;
  /// Unless 0, the words are still keys as users hold them, which this codec encodes.
  std::uint32_t codec = 0;
  /// Whether they are known to be sorted, so that `sort` need not look.
  bool in_order = false;
};

/// The same entries, with no codec left to apply.
word_entries encoded(word_entries input);

/// A stable radix sort of fewer than 2^32 entries, which encodes them. Skips digits in which all
/// words agree, and low ones that few words need; leaves sorted input as it is. Blocks to learn
/// which.
word_entries sort(word_entries input);

/// The bits of a hash that one pass over the entries orders them by.
inline constexpr std::uint32_t digit_bits = 8;

/// A stable sort by whole digits, from the bit `low` to below `high`. Only enqueues.
word_entries partition_by_bits(word_entries input, std::uint32_t low, std::uint32_t high);

/// A stable sort by the words' hashes, scaled to `[0, range)`, without their `low_bits`.
/// Only enqueues.
word_entries partition_by_hash(word_entries input, std::uint32_t range, std::uint32_t low_bits);

}  // namespace copse::detail

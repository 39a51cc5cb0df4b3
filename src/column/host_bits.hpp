#pragma once

// Arrow's bits, which count from the lowest of the first byte on.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace copse::detail {

inline std::uint8_t bit_at(const std::uint8_t* bits, std::size_t position) {
  return bits[position / 8] >> position % 8 & 1;
}

/// A bit for each flag of 0 or 1, or for its opposite. Returns how many flags are set.
inline std::size_t pack_bits(const std::uint8_t* flags, std::size_t count, bool opposite,
                             std::byte* out) {
  const std::uint64_t flip = opposite ? 0xFF : 0;
  std::size_t set = 0;
  const auto pack = [&](std::size_t first, std::size_t part) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + first, part);
    out[first / 8] = static_cast<std::byte>((eight * 0x0102040810204080U >> 56) ^ flip);
    set += eight * 0x0101010101010101U >> 56;
  };
  for (std::size_t first = 0; first + 8 <= count; first += 8) {
    pack(first, 8);
  }
  if (count % 8 != 0) {
    pack(count - count % 8, count % 8);
  }
  return set;
}

}  // namespace copse::detail

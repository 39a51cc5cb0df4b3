#pragma once

#include <zlib.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

#include "fuzz_input.hpp"

/// Checks what holds for a saved file of any version. With the checksums repaired, the input also
/// reaches the code behind them.
inline void fuzz_saved(std::string_view input, const std::function<bool(std::string_view)>& loads) {
  constexpr std::size_t body_checksum_at = 24;
  constexpr std::size_t header_checksum_at = 28;
  constexpr std::size_t body_at = 32;
  std::string repaired(input);
  const auto store_checksum = [&](std::size_t at, std::string_view covered) {
    const auto checksum = static_cast<std::uint32_t>(
        crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size()));
    std::memcpy(&repaired[at], &checksum, sizeof checksum);
  };
  if (input.size() >= body_at) {
    store_checksum(body_checksum_at, input.substr(body_at));
    store_checksum(header_checksum_at, {repaired.data(), header_checksum_at});
  }
  expect(!loads(input) || input == repaired, "a wrong checksum is refused");
  if (loads(repaired)) {
    expect(!loads(repaired + '\0'), "a file with a byte more is refused");
    repaired.pop_back();
    expect(!loads(repaired), "a file with a byte less is refused");
  }
}

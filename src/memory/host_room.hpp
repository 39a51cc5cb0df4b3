#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace copse::detail {

inline constexpr std::uint64_t unlimited_room = std::numeric_limits<std::uint64_t>::max();

/// How many more bytes this process can touch before Linux kills it, by /proc and /sys under
/// `root`: within the machine's memory and swap, and the limits of its cgroups. Caches that Linux
/// would give up count as room. `unlimited_room` if the files do not tell.
std::uint64_t host_room(const std::filesystem::path& root = "/");

/// How many more bytes it can allocate under `ulimit -v`.
std::uint64_t address_room();

}  // namespace copse::detail

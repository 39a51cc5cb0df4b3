#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "launch/signature.hpp"

namespace copse::detail {

/// A binary, with the signatures that only a build from source can give.
struct cached_binary {
  std::string binary;
  std::vector<signature> signatures;
};

/// Room for some thousands of programs. Beyond it, the ones that were used longest ago go.
inline constexpr std::size_t max_cache_bytes = std::size_t{256} << 20;

/// False under `COPSE_CACHE=off`, and where there is no cache folder.
bool disk_cache_enabled();

/// `key` is everything that the binary depends on. A missing, stale or damaged entry gives nothing.
std::optional<cached_binary> load_binary(const std::string& key);

/// Atomic. A failure only costs the next run a build, so it is not reported.
void store_binary(const std::string& key, const cached_binary& entry);

}  // namespace copse::detail

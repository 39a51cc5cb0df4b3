#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <copse/key.hpp>

#include "harness/scenario.hpp"

namespace bench {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using u128 = copse::pair<u64, u64>;

/// About this many keys are equal where keys repeat, and lie together in a small cluster.
inline constexpr std::size_t group_size = 256;

/// Fills `keys` in ascending order, in linear time. The same on every run.
/// Uniform pairs differ in their first halves; clustered ones share 1,024 first halves.
template <class K>
void generate_keys(distribution shape, std::vector<K>& keys);

/// The distinct first addresses of a table of lines `first,last,country`, in order.
std::vector<u32> read_ip_keys(const std::string& path);

}  // namespace bench

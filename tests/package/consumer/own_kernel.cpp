// Searches an index by batch, and again from a kernel that copse_embed compiled in.

#include <cstdint>
#include <cstdio>
#include <vector>

#include <copse/copse.hpp>

#include "own_sources.hpp"

int main() try {
  const copse::context device;
  const copse::sorted_index<std::uint32_t> index(device, {30, 10, 20});
  const copse::array<std::uint32_t> queries(device, {20, 25});
  const std::vector<copse::row> expected{2, copse::npos};

  copse::array<copse::row> rows(device, queries.size());
  copse::kernel look_up(copse::program::from_sources(device, own_sources()), "look_up");
  look_up(copse::ndrange{queries.size()}, index, queries, rows);
  return index.find(queries).to_vector() == expected && rows.to_vector() == expected ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}

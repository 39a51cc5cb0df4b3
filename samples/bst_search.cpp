// Builds a binary search tree in shared virtual memory, and lets a kernel follow its pointers.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"

namespace {

using key = std::uint32_t;
using milliseconds = std::chrono::duration<double, std::milli>;

int bst_search(cli::command_line& line) {
  std::uint32_t node_count = 1U << 20U;
  std::size_t key_count = 1U << 20U;
  std::uint32_t seed = 1;
  unsigned iterations = 5;
  line.option("--nodes", node_count, "Nodes in the tree", 0, 1U << 31U);
  line.option("--keys", key_count, "Keys to search for; about half are in the tree", 0,
              std::size_t{1} << 40U);
  line.option("--seed", seed, "Seed of the random keys");
  line.option("--iterations", iterations, "Searches to time on the device", 1);
  line.parse();
  const copse::context device = line.open_device();

  // The host links the nodes, one insert at a time.
  std::mt19937 random(seed);
  const auto random_key = [&] { return static_cast<key>(random()); };
  copse::bst<key> tree(device);
  std::vector<key> keys;
  while (keys.size() < node_count) {
    const key candidate = random_key();
    if (tree.insert(candidate, keys.size())) {
      keys.push_back(candidate);
    }
  }

  std::vector<key> queries(key_count);
  for (key& query : queries) {
    const bool hit = !keys.empty() && random() % 2 == 0;
    query = hit ? keys[random() % keys.size()] : random_key();
  }

  // The device searches the same nodes, through the same pointers.
  fmt::print("Searching {} keys in a BST having {} Nodes...\n", queries.size(), tree.size());
  const copse::array<key> batch(device, queries);
  copse::array<copse::row> found(device, batch.size());
  const copse::event warm_up = tree.find(batch, found);
  milliseconds device_time{};
  for (unsigned i = 0; i < iterations; ++i) {
    device_time += tree.find(batch, found).duration();
  }

  const copse::reference<key> reference(keys);
  const auto start = std::chrono::steady_clock::now();
  const std::vector<copse::row> expected = reference.find(queries);
  const milliseconds cpu_time = std::chrono::steady_clock::now() - start;

  const std::vector<copse::row> rows = found.to_vector();
  const auto misses = static_cast<std::size_t>(std::ranges::count(rows, copse::npos));
  fmt::print("Work-group size: {}\n", warm_up.work_group_size());
  fmt::print("Hits: {}, misses: {}\n", rows.size() - misses, misses);
  fmt::print("Device time: {:.3f} ms (mean of {})\n", device_time.count() / iterations, iterations);
  fmt::print("CPU time: {:.3f} ms (binary search on one core)\n", cpu_time.count());

  const bool passed = rows == expected;
  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Builds a tree of random keys on the host, searches it on the device, and "
                  "checks every answer.",
                  bst_search);
}

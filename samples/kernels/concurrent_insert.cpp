// Host threads and a kernel insert into one tree at the same time, with SVM atomics.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <random>
#include <thread>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "concurrent_insert_sources.hpp"

namespace {

// CTest counts this status as a skip.
constexpr int skipped = 77;

// Laid out as in concurrent_insert.cl.
struct node {
  std::array<std::atomic<node*>, 2> children;
  std::uint32_t key;
};
static_assert(std::atomic<node*>::is_always_lock_free, "a kernel would not honour the host's lock");

/// Hangs the node on the first empty link that its key leads to.
void insert(node* at, node* fresh) {
  for (node* child = nullptr;
       !at->children[fresh->key >= at->key ? 1 : 0].compare_exchange_strong(child, fresh);
       child = nullptr) {
    at = child;
  }
}

struct census {
  std::vector<std::uint32_t> keys;
  /// Nodes that the kernel hung under one of the host's: proof that the two worked at once.
  std::size_t interleaved = 0;
};

/// Walks in key order. The kernel's nodes lie at `device_nodes` and above.
void walk(const node* at, const node* parent, const node* device_nodes, census& result) {
  if (at != nullptr) {
    walk(at->children[0], at, device_nodes, result);
    result.keys.push_back(at->key);
    result.interleaved += at >= device_nodes && parent < device_nodes ? 1 : 0;
    walk(at->children[1], at, device_nodes, result);
  }
}

int concurrent_insert(cli::command_line& line) {
  std::uint32_t count = 200'000;
  unsigned thread_count = 2;
  std::uint32_t seed = 1;
  line.option("--keys", count, "Keys that the host inserts, and that the device does");
  line.option("--threads", thread_count, "Host threads", 1, 1024);
  line.option("--seed", seed, "Seed of the random keys");
  line.parse();
  const copse::context device = line.open_device();
  if (!device.device().svm_atomics) {
    fmt::print("Skipped: {} has no SVM atomics\n", device.device().name);
    return skipped;
  }

  // A kernel can reach only the memory that the arena had at its launch, so all nodes come first.
  copse::arena memory(device, copse::sharing::atomic);
  auto writing = memory.write();
  std::vector<std::uint32_t> keys(2 * std::size_t{count} + 1);
  node* const host_nodes = writing.make_array<node>(keys.size());
  node* const device_nodes = host_nodes + count;
  node* const root = device_nodes + count;
  std::mt19937 random(seed);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    host_nodes[i].key = keys[i] = static_cast<std::uint32_t>(random());
  }

  // On atomic memory, the guard does not keep the kernel out.
  const copse::kernel device_insert(
      copse::program::from_sources(device, concurrent_insert_sources()), "insert");
  const copse::event done = device_insert(copse::at_least(count), memory.pointer(root),
                                          memory.pointer(device_nodes), count);

  // The host would be done before a slow launch had begun, so it waits for the first insert.
  while (root->children[0] == nullptr && root->children[1] == nullptr && !done.done()) {
    std::this_thread::yield();
  }
  {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (unsigned first = 0; first < thread_count; ++first) {
      threads.emplace_back([=] {
        for (std::size_t i = first; i < count; i += thread_count) {
          insert(root, &host_nodes[i]);
        }
      });
    }
  }
  done.wait();

  census tree;
  walk(root, root, device_nodes, tree);
  fmt::print("{0} host threads inserted {1} keys, and a kernel another {1}\n", thread_count, count);
  fmt::print("The tree holds {} of {} keys; the kernel hung {} under nodes of the host\n",
             tree.keys.size(), keys.size(), tree.interleaved);

  std::ranges::sort(keys);
  const bool passed = tree.keys == keys;
  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Inserts into one linked tree from host threads and a kernel at once.",
                  concurrent_insert);
}

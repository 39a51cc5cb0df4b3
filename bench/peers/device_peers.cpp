// What Copse is compared with on the device.

#include <span>
#include <utility>
#include <vector>

#include <copse/arena.hpp>

#include "harness/dispatch.hpp"
#include "harness/parallel.hpp"
#include "harness/random.hpp"
#include "harness/runners.hpp"
#include "harness/sampling.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

/// As in peers.cl.
struct tree_node {
  const tree_node* left;
  const tree_node* right;
  u32 key;
  copse::row row;
};

struct pointer_tree {
  copse::arena memory;
  const tree_node* root;
};

/// Random inserts make every key of a subtree equally likely to be its root. So drawing each root
/// gives a tree of that shape in linear time, and in level order.
pointer_tree random_tree(const copse::context& device, const std::vector<u32>& keys) {
  copse::arena memory(device);
  auto guard = memory.write();
  auto* nodes = guard.make_array<tree_node>(keys.size());
  std::vector<std::pair<u32, u32>> ranges;
  ranges.reserve(keys.size());
  const auto subtree = [&](u32 first, u32 last) -> const tree_node* {
    if (first == last) {
      return nullptr;
    }
    ranges.emplace_back(first, last);
    return &nodes[ranges.size() - 1];
  };
  subtree(0, static_cast<u32>(keys.size()));
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto [first, last] = ranges[i];
    const u32 rank = first + static_cast<u32>(random_below(last - first, stream::roots, i));
    nodes[i] = {subtree(first, rank), subtree(rank + 1, last), keys[rank], rank};
  }
  return {std::move(memory), nodes};
}

template <class K>
measurement thrust_from_host(fixture& shared, const scenario& task, thrust_search& peer) {
  const std::size_t batch = shared.batch_of(task);
  if (task.variant == variant::overlapped) {
    const std::size_t lanes = thread_count();
    peer.open_lanes(lanes);
    return shared.time_on_host<K>(task, batch, [&](auto queries, std::span<u32> answers) {
      parallel_pieces(lanes, 1, [&](std::size_t lane, std::size_t) {
        peer.run_lane(lane, queries.data(), answers.data());
      });
    });
  }
  if (task.variant == variant::returned) {
    return shared.time_returned<K>(task, [&](const auto& queries) {
      peer.upload(queries.data());
      peer.search();
      std::vector<u32> answers(batch);
      peer.download(answers.data());
      return answers;
    });
  }
  return shared.time_on_host<K>(task, batch, [&](auto queries, std::span<u32> answers) {
    peer.upload(queries.data());
    peer.search();
    peer.download(answers.data());
  });
}

template <class K>
measurement thrust_keys(fixture& shared, const scenario& task) {
  workload<K>& work = shared.data<K>(task);
  const std::size_t batch = shared.batch_of(task);
  const auto peer = make_thrust_search(untyped(work.keys()), batch);
  if (task.family == family::host && task.variant != variant::pinned) {
    return thrust_from_host<K>(shared, task, *peer);
  }
  const std::vector<K>& queries = work.queries(task);
  measurement result{{}, batch};
  std::span<u32> answers;
  if (task.variant == variant::pinned) {
    answers = {peer->pin(queries.data()), batch};
    result.seconds = time_calls([&] { peer->search_pinned(); });
  } else {
    peer->upload(queries.data());
    result.seconds = time_calls([&] { peer->search(); });
    answers = shared.host_answers(batch);
    peer->download(answers.data());
  }
  work.check(task, queries, sample_of(answers));
  return result;
}

}  // namespace

measurement run_thrust(fixture& shared, const scenario& task) {
  return with_key_type(task.width, [&]<class K>(K) { return thrust_keys<K>(shared, task); });
}

measurement run_pointer_bst(fixture& shared, const scenario& task) {
  const pointer_tree& tree = shared.container(
      task, [&] { return random_tree(shared.device(), shared.data<u32>(task).keys()); });
  const copse::kernel find = shared.peer_kernel("pointer_bst_find");
  return shared.time_on_device<u32>(task, [&](const auto& queries, auto& answers) {
    return find(copse::at_least(queries.size()), tree.memory.pointer(tree.root), queries, answers,
                static_cast<u32>(queries.size()));
  });
}

measurement run_gather(fixture& shared, const scenario& task) {
  constexpr u32 multiplier = 0x9e3779b1;
  workload<u32>& work = shared.data<u32>(task);
  const std::vector<u32>& keys = work.keys();
  const auto& table =
      shared.container(task, [&] { return copse::array<u32>(shared.device(), keys); });
  const copse::kernel gather = shared.peer_kernel("gather");
  const auto enqueue = [&](const auto& queries, auto& answers) {
    return gather(copse::at_least(queries.size()), table, static_cast<u32>(keys.size()), multiplier,
                  queries, answers, static_cast<u32>(queries.size()));
  };
  return shared.time_on_device<u32>(task, enqueue, [&](const std::vector<u32>& sample) {
    const std::vector<u32>& queries = work.queries(task);
    const auto word_read = [&](std::size_t i) {
      const u32 hash = (queries[i] + static_cast<u32>(i)) * multiplier;
      return keys[(hash * keys.size()) >> 32];
    };
    expect(sample == sample_of(queries.size(), word_read), "each query reads its word");
  });
}

}  // namespace bench

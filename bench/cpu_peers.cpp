// What Copse is compared with on the CPU.

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include <boost/version.hpp>
#if BOOST_VERSION >= 108100
#include <boost/unordered/unordered_flat_map.hpp>
#else
#include <boost/unordered_map.hpp>
#endif

#include "parallel.hpp"
#include "runners.hpp"
#include "sampling.hpp"

namespace bench {
namespace {

#if BOOST_VERSION >= 108100
using boost_map = boost::unordered_flat_map<u32, copse::row>;
constexpr const char* boost_map_name = "boost::unordered_flat_map";
#else
using boost_map = boost::unordered_map<u32, copse::row>;
constexpr const char* boost_map_name = "boost::unordered_map";
#endif

// More searches than a core can have cache misses in flight.
constexpr std::size_t interleaved = 32;

/// Binary searches without branches, a level at a time, each fetching its next key in advance.
void batched_lower_bound(std::span<const u32> keys, std::span<const u32> queries,
                         std::span<u32> ranks) {
  for (std::size_t first = 0; first < queries.size(); first += interleaved) {
    const std::size_t count = std::min(interleaved, queries.size() - first);
    std::array<std::size_t, interleaved> low{};
    for (std::size_t left = keys.size(); left > 1;) {
      const std::size_t half = left / 2;
      left -= half;
      for (std::size_t i = 0; i < count; ++i) {
        low[i] += static_cast<std::size_t>(keys[low[i] + half] < queries[first + i]) * half;
        __builtin_prefetch(&keys[low[i] + left / 2]);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      ranks[first + i] = static_cast<u32>(low[i]) + (keys[low[i]] < queries[first + i] ? 1 : 0);
    }
  }
}

measurement time_on_cpu(fixture& shared, const scenario& task, const auto& search) {
  // A CPU would take minutes over a GPU's batch, at the same rate.
  constexpr std::size_t queries_per_thread = std::size_t{1} << 19;
  const std::size_t threads = task.variant == variant::one_core ? 1 : thread_count();
  const std::size_t batch =
      task.batch != 0 ? task.batch : std::min(shared.batch_of(task), threads * queries_per_thread);
  // Several pieces a thread even out the load.
  const std::size_t piece = (batch / (threads * 8 * interleaved) + 1) * interleaved;
  return shared.time_on_host<u32>(task, batch, [&](auto queries, auto answers) {
    parallel_pieces(batch, threads == 1 ? batch : piece, [&](std::size_t first, std::size_t last) {
      search(queries.subspan(first, last - first), answers.subspan(first, last - first));
    });
  });
}

measurement time_each_on_cpu(fixture& shared, const scenario& task, const auto& answer) {
  return time_on_cpu(shared, task, [&](std::span<const u32> queries, std::span<u32> answers) {
    std::transform(queries.begin(), queries.end(), answers.begin(), answer);
  });
}

template <class Map>
measurement time_map(fixture& shared, const scenario& task, const std::vector<u32>& keys) {
  const Map& map = shared.container(task, [&] {
    Map filled;
    if constexpr (requires { filled.reserve(0); }) {
      filled.reserve(keys.size());
    }
    for (copse::row row = 0; row < keys.size(); ++row) {
      filled.emplace_hint(filled.end(), keys[row], row);
    }
    return filled;
  });
  return time_each_on_cpu(shared, task, [&](u32 key) {
    const auto entry = map.find(key);
    return entry == map.end() ? copse::npos : entry->second;
  });
}

}  // namespace

std::string boost_unordered_name() { return boost_map_name; }

measurement run_cpu_search(fixture& shared, const scenario& task) {
  const std::vector<u32>& keys = shared.data<u32>(task).keys();
  switch (task.who) {
    case contender::std_map:
      return time_map<std::map<u32, copse::row>>(shared, task, keys);
    case contender::std_unordered_map:
      return time_map<std::unordered_map<u32, copse::row>>(shared, task, keys);
    case contender::boost_unordered:
      return time_map<boost_map>(shared, task, keys);
    case contender::batched_search:
      return time_on_cpu(shared, task, [&](auto queries, auto ranks) {
        batched_lower_bound(keys, queries, ranks);
      });
    default:
      return time_each_on_cpu(shared, task, [&](u32 key) {
        return static_cast<u32>(std::lower_bound(keys.begin(), keys.end(), key) - keys.begin());
      });
  }
}

measurement run_std_sort(fixture& shared, const scenario& task) {
  workload<u32>& work = shared.data<u32>(task);
  std::vector<u32> keys;
  const auto sort = [&] {
    keys = work.shuffled_keys();
    return seconds_of([&] { std::sort(keys.begin(), keys.end()); });
  };
  measurement result{time_cold_calls(sort), work.keys().size()};
  for_each_sample(keys.size(), [&](std::size_t i) { expect_answer(i, keys[i], work.keys()[i]); });
  return result;
}

}  // namespace bench

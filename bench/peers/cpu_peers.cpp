// What Copse is compared with on the CPU.

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#ifdef COPSE_BENCH_ABSEIL
#include <absl/container/flat_hash_map.h>
#endif

#include "harness/parallel.hpp"
#include "harness/runners.hpp"
#include "harness/sampling.hpp"
#include "peers/boost_map.hpp"

namespace bench {
namespace {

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
Map map_of(const std::vector<typename Map::key_type>& keys) {
  constexpr bool hashed = requires(Map map) { map.reserve(0); };
  Map filled;
  if constexpr (hashed) {
    filled.reserve(keys.size());
  }
  for (copse::row row = 0; row < keys.size(); ++row) {
    if constexpr (hashed) {
      filled.emplace(keys[row], row);
    } else {
      filled.emplace_hint(filled.end(), keys[row], row);
    }
  }
  return filled;
}

template <class Map>
copse::row row_in(const Map& map, typename Map::key_type key) {
  const auto entry = map.find(key);
  return entry == map.end() ? copse::npos : entry->second;
}

template <class Map>
measurement time_map(fixture& shared, const scenario& task, const std::vector<u32>& keys) {
  const Map& map = shared.container(task, [&] { return map_of<Map>(keys); });
  return time_each_on_cpu(shared, task, [&](u32 key) { return row_in(map, key); });
}

template <class Map>
measurement time_map_build(const std::vector<u64>& keys) {
  std::optional<Map> map;
  cpu_stopwatch watch;
  const auto timed_build = [&] {
    map.reset();
    return watch.seconds_of([&] { map.emplace(map_of<Map>(keys)); });
  };
  measurement result{time_cold_calls(timed_build), keys.size()};
  watch.report(result);
  expect_equal("size", map->size(), keys.size());
  expect_rows(sample_of(keys.size(), [&](std::size_t row) { return row_in(*map, keys[row]); }),
              keys);
  return result;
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
      return time_map<boost_map<u32>>(shared, task, keys);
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

measurement run_cpu_build(fixture& shared, const scenario& task) {
  const std::vector<u64>& keys = shared.data<u64>(task).shuffled_keys();
#ifdef COPSE_BENCH_ABSEIL
  if (task.who == contender::absl_flat_hash_map) {
    return time_map_build<absl::flat_hash_map<u64, copse::row>>(keys);
  }
#endif
  return time_map_build<boost_map<u64>>(keys);
}

}  // namespace bench

// Building from shuffled keys in host memory.

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "harness/dispatch.hpp"
#include "harness/runners.hpp"
#include "harness/sampling.hpp"
#include "peers/thrust_peer.hpp"
#include "runtime/tuning.hpp"

namespace bench {
namespace {

template <class K>
measurement build_keys(fixture& shared, const scenario& task) {
  const std::span<const K> keys = shared.data<K>(task).shuffled_keys();
  // Enough to load the programs that a build uses, and too few to leave it memory to reuse.
  const auto few = keys.first(std::min<std::size_t>(keys.size() / 16, std::size_t{1} << 16));

  return with_builder<K>(task.who, [&](const auto& build) {
    std::optional<decltype(build(shared.device(), keys))> index;
    cpu_stopwatch watch;
    const auto timed_build = [&] {
      index.reset();
      // A context keeps freed memory, so only a new one has to allocate.
      const copse::context device(shared.device().device());
      // So few keys would otherwise be sorted by another program.
      std::size_t& brief_max_rows = copse::detail::tuning_of(device).brief_max_rows;
      const std::size_t usual = std::exchange(brief_max_rows, 0);
      build(device, few).context().wait();
      brief_max_rows = usual;
      return watch.seconds_of([&] {
        index.emplace(build(device, keys));
        device.wait();
      });
    };
    measurement result{time_cold_calls(timed_build), keys.size()};
    watch.report(result);
    result.bytes = index->bytes();
    result.keys = index->size();
    expect_entries(*index, keys, keys.size());
    return result;
  });
}

}  // namespace

measurement run_build(fixture& shared, const scenario& task) {
  return with_key_type(task.width, [&]<class K>(K) { return build_keys<K>(shared, task); });
}

measurement run_thrust_build(fixture& shared, const scenario& task) {
  const std::vector<u32>& keys = shared.data<u32>(task).shuffled_keys();
  const std::vector<u32> sample = sample_of(keys);
  const auto peer = make_thrust_job(untyped(keys), untyped(sample), false);
  const auto build = [&] {
    peer->build();
    peer->wait();
  };
  measurement result{time_calls(build, [&] { peer->discard(); }), keys.size()};
  peer->find();
  std::vector<copse::row> rows(sample.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = peer->answer(i);
  }
  expect_rows(rows, keys);
  return result;
}

}  // namespace bench

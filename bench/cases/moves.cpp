// Calls whose time goes into allocating and copying.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include <copse/gather.hpp>
#include <copse/sorted_index.hpp>

#include "harness/runners.hpp"
#include "harness/sampling.hpp"

namespace bench {
namespace {

measurement time_upload(fixture& shared, const scenario& task, const std::vector<u64>& keys) {
  std::optional<copse::array<u64>> copy;
  const auto upload = [&](const copse::context& device) {
    copy.emplace(device, keys);
    device.wait();
  };
  const auto timed_first = [&](const copse::context& device) {
    copy.reset();
    return seconds_of([&] { upload(device); });
  };
  measurement result{task.variant == variant::first
                         ? shared.time_first_runs(timed_first)
                         : time_calls([&] { upload(shared.device()); }, [&] { copy.reset(); }),
                     keys.size()};
  expect_copy(*copy, keys);
  return result;
}

measurement time_download(const copse::context& device, const std::vector<u64>& keys) {
  const copse::array<u64> source(device, keys);
  std::optional<std::vector<u64>> copy;
  measurement result{time_calls([&] { copy = source.to_vector(); }, [&] { copy.reset(); }),
                     keys.size()};
  expect_copy(*copy, keys);
  return result;
}

/// Checks the number of matches of a sample of the queries, and the first and last of each.
void expect_matches(const copse::array_matches& found, std::span<const u64> queries,
                    workload<u64>& work) {
  std::vector<copse::row> bounds;
  for (const copse::row query : sample_positions(queries.size())) {
    bounds.insert(bounds.end(), {query, query + 1});
  }
  const std::vector<u64> offsets = copse::gather(found.offsets, bounds, 0);
  expect_equal("number of matches", found.rows.size(),
               *std::max_element(offsets.begin(), offsets.end()));

  std::vector<copse::row> ends;
  for (std::size_t i = 0; i < bounds.size(); i += 2) {
    const auto [first, last] =
        std::equal_range(work.keys().begin(), work.keys().end(), queries[bounds[i]]);
    expect_answer(bounds[i], offsets[i + 1] - offsets[i], static_cast<std::size_t>(last - first));
    ends.push_back(static_cast<copse::row>(offsets[i]));
    ends.push_back(static_cast<copse::row>(offsets[i + 1] - 1));
  }
  const std::vector<copse::row> rows = copse::gather(found.rows, ends, copse::npos);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    expect_equal("key of a match", work.shuffled_keys().at(rows[i]), queries[bounds[i - i % 2]]);
  }
}

measurement time_first_find_all(fixture& shared, const scenario& task, workload<u64>& work) {
  const std::size_t matches_each = task.keys == distribution::repeated ? group_size : 1;
  const auto queries =
      std::span(work.queries(task)).first(std::max<std::size_t>(task.batch / matches_each, 1));
  measurement result;
  result.seconds = shared.time_first_runs([&](const copse::context& device) {
    const copse::sorted_index<u64> index(device, work.shuffled_keys());
    const copse::array<u64> batch(device, queries);
    device.wait();
    std::optional<copse::array_matches> found;
    const double seconds = seconds_of([&] {
      found.emplace(index.find_all(batch));
      device.wait();
    });
    expect_matches(*found, queries, work);
    result.items = found->rows.size();
    return seconds;
  });
  return result;
}

}  // namespace

measurement run_move(fixture& shared, const scenario& task) {
  workload<u64>& work = shared.data<u64>(task);
  switch (task.what) {
    case operation::from_host:
      return time_upload(shared, task, work.keys());
    case operation::to_vector:
      return time_download(shared.device(), work.keys());
    default:
      return time_first_find_all(shared, task, work);
  }
}

}  // namespace bench

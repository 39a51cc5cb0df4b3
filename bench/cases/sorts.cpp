// The library's sort of keys with rows, and CUB's.

#include <optional>
#include <vector>

#include "algorithms/sort.hpp"
#include "harness/runners.hpp"
#include "harness/sampling.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

template <class K>
void expect_stably_sorted(workload<K>& work, const auto& key_at, const auto& row_at) {
  // Each read is a trip to the device.
  constexpr std::size_t sample_size = 512;
  const std::vector<K>& sorted = work.keys();
  for (const copse::row rank : sample_positions(sorted.size(), sample_size)) {
    expect_equal("sorted key", key_at(rank), sorted[rank]);
    const copse::row row = row_at(rank);
    expect_equal("key of a sorted row", work.shuffled_keys().at(row), sorted[rank]);
    if (rank != 0 && sorted[rank - 1] == sorted[rank]) {
      expect(row_at(rank - 1) < row, "equal keys keep their order");
    }
  }
}

template <class K>
measurement time_radix_sort(const copse::context& device, workload<K>& work) {
  using copse::detail::batch;
  using copse::detail::region;
  const copse::array<K> keys(device, work.shuffled_keys());
  const copse::array<copse::row> rows = work.device_rows();
  std::optional<copse::detail::word_entries> sorted;
  const auto sort = [&] {
    sorted.emplace(
        copse::detail::sort({region::of(device, batch<K>(keys).get(), sizeof(K)),
                             region::of(device, batch<copse::row>(rows).get(), sizeof(copse::row)),
                             keys.size(), sizeof(K)}));
    device.wait();
  };
  measurement result{time_calls(sort, [&] { sorted.reset(); }), keys.size()};
  expect_stably_sorted(
      work, [&](std::size_t rank) { return sorted->words.element<K>(rank); },
      [&](std::size_t rank) { return sorted->rows.element<copse::row>(rank); });
  return result;
}

template <class K>
measurement time_cub_sort(workload<K>& work) {
  const auto peer = make_cub_sort(untyped(work.shuffled_keys()));
  measurement result{time_calls([&] { peer->sort(); }), work.keys().size()};
  expect_stably_sorted(
      work, [&](std::size_t rank) { return peer->key(rank); },
      [&](std::size_t rank) { return peer->row(rank); });
  return result;
}

}  // namespace

measurement run_sort(fixture& shared, const scenario& task) {
  const auto run = [&](auto& work) {
    return task.who == contender::cub ? time_cub_sort(work)
                                      : time_radix_sort(shared.device(), work);
  };
  return task.width == width::u32 ? run(shared.data<u32>(task)) : run(shared.data<u64>(task));
}

}  // namespace bench

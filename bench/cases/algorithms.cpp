// The algorithms on columns that are on the device, and CUB's. Copse allocates its result.

#include <numeric>
#include <optional>
#include <vector>

#include <copse/copse.hpp>

#include "harness/parallel.hpp"
#include "harness/random.hpp"
#include "harness/runners.hpp"
#include "harness/text_keys.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

// Each read of a result is a trip to the device.
constexpr std::size_t checked_results = 256;

/// Times `make()` with the wait for it, and keeps the last result. Freeing one is not timed.
template <class Result>
std::vector<double> time_results(const copse::context& device, std::optional<Result>& result,
                                 const auto& make) {
  return time_calls(
      [&] {
        result.emplace(make());
        device.wait();
      },
      [&] { result.reset(); });
}

measurement time_argsort(const copse::context& device, const scenario& task) {
  std::vector<copse::row> numbers(task.size);
  std::iota(numbers.begin(), numbers.end(), 0);
  const text_keys texts(task.keys, numbers);
  const copse::strings given = texts.on(device);
  std::optional<copse::array<copse::row>> order;
  measurement result{time_results(device, order, [&] { return copse::argsort(device, given); }),
                     task.size};
  const std::vector<copse::row> rows = order->to_vector();
  expect_equal("sorted rows", rows.size(), task.size);
  parallel_pieces(rows.size() - 1, std::size_t{1} << 16, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      expect(texts[rows[i]] < texts[rows[i + 1]], "the strings ascend");
    }
  });
  return result;
}

/// All results, which are whole numbers that a double holds.
template <class T>
std::vector<double> plain_results(operation what, const std::vector<T>& values) {
  if (what == operation::reduce) {
    return {std::accumulate(values.begin(), values.end(), 0.0)};
  }
  std::vector<double> results;
  results.reserve(values.size());
  double total = 0;
  for (std::size_t i = 0; i < values.size(); total += static_cast<double>(values[i++])) {
    if (what == operation::prefix_sums || values[i] != 0) {
      results.push_back(what == operation::where ? static_cast<double>(i) : total);
    }
  }
  return results;
}

template <class T>
measurement time_on_numbers(const copse::context& device, const scenario& task) {
  std::vector<T> values(task.size);
  // Half the flags are set.
  parallel_fill(values, [&](std::size_t i) {
    return static_cast<T>(random_below(task.what == operation::where ? 2 : 1000, stream::mix, i));
  });
  const std::vector<double> expected = plain_results(task.what, values);
  const auto checked = [&](std::vector<double> seconds, std::size_t size, const auto& result_at) {
    expect_equal("number of results", size, expected.size());
    for (const copse::row position : sample_positions(size, checked_results)) {
      expect(static_cast<double>(result_at(position)) == expected[position],
             "a result is the CPU's");
    }
    return measurement{std::move(seconds), task.size};
  };

  if (task.who == contender::cub) {
    const auto peer = make_cub_peer(task.what == operation::where    ? cub_algorithm::flagged
                                    : task.what == operation::reduce ? cub_algorithm::sum
                                                                     : cub_algorithm::exclusive_sum,
                                    untyped(values), std::floating_point<T>);
    const auto seconds = time_calls([&] { peer->run(); });
    return checked(seconds, peer->size(), [&](std::size_t i) { return peer->result(i); });
  }
  const copse::array<T> given(device, values);
  const auto time_array = [&](std::size_t surplus, const auto& make) {
    std::optional<decltype(make())> made;
    const auto seconds = time_results(device, made, make);
    return checked(seconds, made->size() - surplus,
                   [&](copse::row i) { return copse::gather(*made, {i}, 0)[0]; });
  };
  if (task.what == operation::prefix_sums) {
    return time_array(1, [&] { return copse::prefix_sums(device, given); });
  }
  if constexpr (std::integral<T>) {
    if (task.what == operation::where) {
      return time_array(0, [&] { return copse::where(device, given); });
    }
  }
  double total = 0;
  const auto seconds =
      time_calls([&] { total = static_cast<double>(copse::reduce(device, given, copse::sum)); });
  return checked(seconds, 1, [&](std::size_t) { return total; });
}

}  // namespace

measurement run_algorithm(fixture& shared, const scenario& task) {
  switch (task.width) {
    case width::u8:
      return time_on_numbers<std::uint8_t>(shared.device(), task);
    case width::u32:
      return time_on_numbers<u32>(shared.device(), task);
    case width::u64:
      return time_on_numbers<u64>(shared.device(), task);
    case width::f64:
      return time_on_numbers<double>(shared.device(), task);
    default:
      return time_argsort(shared.device(), task);
  }
}

}  // namespace bench

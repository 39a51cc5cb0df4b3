// Joins of shuffled columns on the device, with their builds; and the peers.

#include <optional>
#include <vector>

#include <copse/copse.hpp>

#include "harness/parallel.hpp"
#include "harness/random.hpp"
#include "harness/runners.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

/// Every left row has `partners` right rows.
struct equal_keys {
  explicit equal_keys(const scenario& task)
      : partners(task.variant == variant::four_partners ? 4 : 1),
        left(task.batch),
        right(task.size / partners * partners) {
    parallel_fill(left, [&](std::size_t i) {
      return random_bits(stream::places, random_below(right.size() / partners, stream::hits, i));
    });
    parallel_fill(right, [&](std::size_t i) {
      return random_bits(stream::places, permuted(i, right.size()) / partners);
    });
  }

  [[nodiscard]] std::size_t pairs() const { return left.size() * partners; }

  void expect_partners(const std::vector<copse::row>& sample) const {
    auto row = sample.begin();
    for (const copse::row pair : sample_positions(pairs())) {
      expect_equal("partner's key", right.at(*row++), left[pair / partners]);
    }
  }

  std::size_t partners;
  std::vector<u64> left;
  std::vector<u64> right;
};

measurement time_thrust_join(const equal_keys& keys) {
  if (keys.partners == 1) {
    const auto job = make_thrust_job(untyped(keys.right), untyped(keys.left), true);
    const auto run = [&] {
      job->build();
      job->find();
      job->wait();
    };
    measurement result{time_calls(run, [&] { job->discard(); }), keys.pairs()};
    keys.expect_partners(sample_of(keys.pairs(), [&](std::size_t i) { return job->answer(i); }));
    return result;
  }
  const auto peer = make_thrust_join(keys.left, keys.right);
  measurement result{time_calls([&] { peer->run(); }, [&] { peer->discard(); }), keys.pairs()};
  expect_equal("pairs", peer->size(), keys.pairs());
  keys.expect_partners(sample_of(
      keys.pairs(), [&](std::size_t i) { return static_cast<copse::row>(peer->result(i)); }));
  return result;
}

measurement time_join(const copse::context& device, const equal_keys& keys) {
  const copse::array<u64> left(device, keys.left);
  const copse::array<u64> right(device, keys.right);
  std::optional<copse::array_row_pairs> pairs;
  const auto run = [&] {
    pairs = copse::join(device, left, right);
    device.wait();
  };
  measurement result{time_calls(run, [&] { pairs.reset(); }), keys.pairs()};
  expect_equal("pairs", pairs->left.size(), keys.pairs());
  expect(sample_of(pairs->left) ==
             sample_of(keys.pairs(),
                       [&](std::size_t i) { return static_cast<copse::row>(i / keys.partners); }),
         "pairs go by left row");
  keys.expect_partners(sample_of(pairs->right));
  return result;
}

/// In the nanoseconds of one trading day.
struct ticks {
  ticks(std::size_t count, stream use) : symbols(count), times(count) {
    constexpr std::size_t symbol_count = 5000;
    constexpr std::int64_t opening = 1'700'000'000'000'000'000;
    constexpr u64 day = 23'400'000'000'000;
    parallel_fill(symbols, [&](std::size_t i) {
      return static_cast<u32>(random_below(symbol_count, use, 2 * i));
    });
    parallel_fill(times, [&](std::size_t i) {
      return opening + static_cast<std::int64_t>(random_bits(use, 2 * i + 1) % day);
    });
  }

  std::vector<u32> symbols;
  std::vector<std::int64_t> times;
};

copse::row latest_quote(const ticks& quotes, u32 symbol, std::int64_t time) {
  copse::row best = copse::npos;
  for (copse::row row = 0; row < quotes.times.size(); ++row) {
    if (quotes.symbols[row] == symbol && quotes.times[row] <= time &&
        (best == copse::npos || quotes.times[row] >= quotes.times[best])) {
      best = row;
    }
  }
  return best;
}

measurement time_asof_join(const copse::context& device, const scenario& task) {
  const ticks quotes(task.size, stream::places);
  const ticks trades(task.batch, stream::hits);
  const copse::array<u32> quote_symbols(device, quotes.symbols);
  const copse::array<u32> trade_symbols(device, trades.symbols);
  const copse::array<std::int64_t> quote_times(device, quotes.times);
  const copse::array<std::int64_t> trade_times(device, trades.times);
  std::optional<copse::array<copse::row>> rows;
  const auto run = [&] {
    rows = copse::asof_join(device, trade_symbols, trade_times, quote_symbols, quote_times);
    device.wait();
  };
  measurement result{time_calls(run, [&] { rows.reset(); }), task.batch};
  const std::vector<copse::row> found = rows->to_vector();
  for (const copse::row trade : sample_positions(task.batch, scanned_samples)) {
    expect_answer(trade, found.at(trade),
                  latest_quote(quotes, trades.symbols[trade], trades.times[trade]));
  }
  return result;
}

}  // namespace

measurement run_join(fixture& shared, const scenario& task) {
  if (task.what == operation::asof_join) {
    return time_asof_join(shared.device(), task);
  }
  const equal_keys keys(task);
  return task.who == contender::thrust ? time_thrust_join(keys) : time_join(shared.device(), keys);
}

}  // namespace bench

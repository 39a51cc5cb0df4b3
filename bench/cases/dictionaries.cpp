// Numbering keys from an empty dictionary, finding them, and summing by them; and the peers.

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <copse/copse.hpp>

#include "harness/parallel.hpp"
#include "harness/random.hpp"
#include "harness/runners.hpp"
#include "harness/text_keys.hpp"
#include "peers/boost_map.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

/// Rows that are drawn from `task.size` keys, as those keys' numbers.
struct drawn_rows {
  explicit drawn_rows(const scenario& task) : numbers(task.batch), code_of(task.size, copse::npos) {
    parallel_fill(numbers, [&](std::size_t i) {
      return static_cast<copse::row>(random_below(task.size, stream::hits, i));
    });
    for (const copse::row number : numbers) {
      code_of[number] = code_of[number] == copse::npos ? distinct++ : code_of[number];
    }
  }

  void expect_codes(const std::vector<copse::row>& sample) const {
    auto code = sample.begin();
    for (const copse::row position : sample_positions(numbers.size())) {
      expect_equal("code", *code++, code_of[numbers[position]]);
    }
  }

  std::vector<copse::row> numbers;
  /// By first appearance.
  std::vector<copse::row> code_of;
  copse::row distinct = 0;
};

u64 key_numbered(copse::row number) { return random_bits(stream::places, number); }

template <class K>
measurement time_numbering(const copse::context& device, const drawn_rows& rows, const auto& keys,
                           std::size_t key_bytes) {
  std::optional<copse::dictionary<K>> seen;
  std::optional<copse::array<copse::row>> codes;
  const auto discard = [&] {
    seen.reset();
    codes.reset();
  };
  measurement result{time_calls([&] { codes = seen.emplace(device).insert(keys); }, discard),
                     keys.size()};
  rows.expect_codes(sample_of(*codes));
  expect_equal("distinct keys", seen->size(), std::size_t{rows.distinct});
  result.counters["extra_bytes_per_key"] =
      static_cast<double>(seen->bytes()) / rows.distinct - static_cast<double>(key_bytes);
  return result;
}

/// With views for strings, which spares the map their copies.
template <class K>
measurement time_boost_numbering(const drawn_rows& rows, const auto& keys) {
  std::optional<boost_map<K>> seen;
  std::vector<copse::row> codes(keys.size());
  const auto number = [&] {
    boost_map<K>& map = seen.emplace();
    for (std::size_t i = 0; i < codes.size(); ++i) {
      codes[i] = map.try_emplace(keys[i], static_cast<copse::row>(map.size())).first->second;
    }
  };
  measurement result{time_calls(number, [&] { seen.reset(); }), codes.size()};
  rows.expect_codes(sample_of(codes));
  return result;
}

measurement time_text(const copse::context& device, const scenario& task, drawn_rows rows) {
  const text_keys texts(task.keys, rows.numbers);
  if (task.who == contender::boost_unordered) {
    return time_boost_numbering<std::string_view>(rows, texts);
  }
  const copse::strings given = texts.on(device);
  if (task.what == operation::insert) {
    return time_numbering<std::string>(device, rows, given, texts[0].size() + sizeof(u64));
  }
  std::iota(rows.code_of.begin(), rows.code_of.end(), 0);
  copse::dictionary<std::string> seen(device);
  seen.insert(text_keys(task.keys, rows.code_of).on(device));
  std::optional<copse::array<copse::row>> codes;
  measurement result{time_calls(
                         [&] {
                           codes = seen.find(given);
                           device.wait();
                         },
                         [&] { codes.reset(); }),
                     given.size()};
  rows.expect_codes(sample_of(*codes));
  return result;
}

measurement time_group_sum(const copse::context& device, const scenario& task,
                           const drawn_rows& rows, const std::vector<u64>& keys) {
  // Every bit of a value counts, so a sum in another order differs a little.
  constexpr double tolerance = 1e-9;
  std::vector<double> values(keys.size());
  parallel_fill(values, [](std::size_t i) { return 100 / (1 + random_fraction(stream::mix, i)); });
  std::vector<std::pair<u64, double>> expected(rows.distinct);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    auto& [key, total] = expected[rows.code_of[rows.numbers[i]]];
    key = keys[i];
    total += values[i];
  }
  const auto checked = [&](std::vector<double> seconds, std::size_t size, const auto& total_at) {
    expect_equal("groups", size, expected.size());
    for (const copse::row group : sample_positions(size, 256)) {
      expect(std::abs(total_at(group) / expected[group].second - 1) < tolerance,
             "a group's sum is the CPU's");
    }
    return measurement{std::move(seconds), keys.size()};
  };

  if (task.who == contender::thrust) {
    std::ranges::sort(expected);
    const auto peer = make_thrust_group_sum(keys, values);
    const auto seconds = time_calls([&] { peer->run(); }, [&] { peer->discard(); });
    return checked(seconds, peer->size(), [&](std::size_t group) { return peer->result(group); });
  }
  const copse::array<u64> given_keys(device, keys);
  const copse::array<double> given_values(device, values);
  std::optional<copse::array<double>> totals;
  const auto sum_by_key = [&] {
    copse::dictionary<u64> seen(device);
    const copse::array<copse::row> codes = seen.insert(given_keys);
    totals = copse::reduce_by(device, codes, seen.size(), given_values, copse::sum);
    device.wait();
  };
  const auto seconds = time_calls(sum_by_key, [&] { totals.reset(); });
  const std::vector<double> found = totals->to_vector();
  return checked(seconds, found.size(), [&](std::size_t group) { return found[group]; });
}

}  // namespace

measurement run_dictionary(fixture& shared, const scenario& task) {
  const copse::context& device = shared.device();
  const drawn_rows rows(task);
  if (task.width == width::text) {
    return time_text(device, task, rows);
  }
  std::vector<u64> keys(task.batch);
  parallel_fill(keys, [&](std::size_t i) { return key_numbered(rows.numbers[i]); });
  if (task.what == operation::group_sum) {
    return time_group_sum(device, task, rows, keys);
  }
  return task.who == contender::boost_unordered
             ? time_boost_numbering<u64>(rows, keys)
             : time_numbering<u64>(device, rows, copse::array<u64>(device, keys), sizeof(u64));
}

}  // namespace bench

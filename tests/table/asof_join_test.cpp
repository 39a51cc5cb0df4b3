#include <cmath>
#include <numeric>
#include <optional>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "runtime/refusal.hpp"
#include "table/plain_joins.hpp"

namespace copse::test::draws {
namespace {

TEMPLATE_TEST_CASE("an as-of join picks the row that a scan of all would", "", std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t, float, double) {
  const context& device = test_device();
  generator random(20);
  // A GPU bisects short sides, and searches an index of long ones.
  const scoped_tuning tuned;
  tuned->brief_max_rows = GENERATE(std::size_t{0}, ~std::size_t{0});
  // A CPU merges the sides if both are in order.
  const auto [left_in_order, right_in_order] =
      GENERATE(std::pair{false, true}, std::pair{true, false}, std::pair{true, true});
  for (const auto& [lefts, rights] :
       {std::pair{0U, 5U}, {5U, 0U}, {300U, 100U}, {60U, 300U}, {3U, 300U}}) {
    // Equal times and ties of distance are common, beside the ends of the type.
    const auto times = [&](std::size_t count, bool in_order) {
      std::vector<TestType> made(count);
      std::ranges::generate(made, [&] {
        return random() % 3 == 0 ? any<TestType>(random) : static_cast<TestType>(random() % 40);
      });
      if (in_order) {
        std::ranges::sort(
            made, [](auto a, auto b) { return a < b || (!std::isnan(a) && std::isnan(b)); });
      }
      return made;
    };
    const auto left = times(lefts, left_in_order);
    const auto right = times(rights, right_in_order);
    const auto symbols = [&](std::size_t count, std::size_t first) {
      texts made(count);
      std::ranges::generate(made, [&] { return std::string(first + random() % 6, 's'); });
      return made;
    };
    const texts left_symbols = symbols(lefts, 0);
    const texts right_symbols = symbols(rights, 1);
    const std::array<std::optional<TestType>, 4> tolerances{std::nullopt, 0, 2,
                                                            std::numeric_limits<TestType>::max()};
    for (std::size_t way = 0; way < 24; ++way) {
      CAPTURE(lefts, rights, left_in_order, right_in_order, way);
      const asof_options<TestType> options{static_cast<direction>(way % 3), way / 3 % 2 == 0,
                                           tolerances.at(way / 6)};
      row_list plain;
      row_list by_symbol;
      for (std::size_t i = 0; i < lefts; ++i) {
        plain.push_back(plain_asof(left[i], right, options, [](row) { return true; }));
        by_symbol.push_back(plain_asof(left[i], right, options,
                                       [&](row j) { return right_symbols[j] == left_symbols[i]; }));
      }
      CHECK((asof_join(device, uploaded(left), right, options).to_vector() == plain));
      CHECK((asof_join(device, left_symbols, left, right_symbols, right, options) == by_symbol));
    }
  }
}

TEST_CASE("an as-of join sees one pair of times out of order, wherever it is") {
  row_list ordered(40);
  std::iota(ordered.begin(), ordered.end(), 0);
  for (std::size_t i = 1; i < ordered.size(); ++i) {
    row_list swapped = ordered;
    std::swap(swapped[i - 1], swapped[i]);
    CHECK(asof_join(test_device(), swapped, ordered) == swapped);
    CHECK(asof_join(test_device(), ordered, swapped) == swapped);
  }
}

TEST_CASE("an as-of join finds a key's only row at the far end of ordered times") {
  row_list times(3000);
  std::iota(times.begin(), times.end(), 0);
  row_list keys(times.size(), 1);
  keys.front() = keys.back() = 7;
  const row_list asked(times.size(), 7);
  row_list expected(times.size(), 0);
  expected.back() = 2999;
  CHECK(asof_join(test_device(), asked, times, keys, times) == expected);
  std::fill(expected.begin() + 1, expected.end(), 2999);
  CHECK(asof_join(test_device(), asked, times, keys, times, {.direction = direction::forward}) ==
        expected);
}

TEST_CASE("many short probes of an as-of joiner do not each pass all its rows") {
  row_list times(3000);
  std::iota(times.begin(), times.end(), 0);
  const row_list keys(times.size(), 7);
  const asof_joiner latest(test_device(), keys, times);
  const auto probe_often = [&] {
    for (row time = 0; time < 20; ++time) {
      const row_list asked{time, time, 5000};
      CHECK(latest.probe(row_list{7, 8, 7}, asked) == row_list{time, npos, 2999});
      CHECK(latest.probe(row_list{7, 8, 7}, asked, {direction::forward, false}) ==
            row_list{time + 1, npos, npos});
    }
  };
  const std::size_t on_cpu = test_device().device().kind == device_kind::cpu ? 1 : 0;
  const launch_count sweeps("sweep");
  probe_often();
  CHECK(sweeps() == 32 * on_cpu);
  const launch_count checks("find_disorder");
  probe_often();
  CHECK(checks() == 0);
  CHECK(latest.probe(keys, times) == times);
  CHECK(sweeps() == 33 * on_cpu);
}

TEST_CASE("distances between the ends of a type do not overflow") {
  using longs = std::vector<std::int64_t>;
  constexpr auto least = std::numeric_limits<std::int64_t>::min();
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  const longs ends{least, most};
  CHECK(asof_join(test_device(), longs{-1, 0}, ends, {.direction = direction::nearest}) ==
        row_list{0, 1});
  CHECK(asof_join(test_device(), ends, ends, {.direction = direction::nearest, .exact = false}) ==
        row_list{1, 0});
  CHECK(asof_join(test_device(), longs{-1, 0}, longs{least}, {.tolerance = most}) ==
        row_list{0, npos});
}

TEST_CASE("an as-of join takes the last of equal times by default, and a key of several columns") {
  const row_list times{5, 5, 9};
  CHECK(asof_join(test_device(), row_list{4, 5, 10}, times) == row_list{npos, 1, 2});
  CHECK(asof_join(test_device(), std::tuple(texts{"a"}, row_list{1}), row_list{20},
                  std::tuple(texts(3, "a"), row_list{1, 2, 2}), times) == row_list{0});
}

TEST_CASE("an as-of join refuses a negative tolerance, and keys without times") {
  const context& device = test_device();
  CHECK_REFUSED(usage_error, asof_join(device, std::vector{1}, std::vector{1}, {.tolerance = -1}),
                "negative");
  CHECK_REFUSED(usage_error,
                asof_join(device, std::vector{1.0}, std::vector{1.0}, {.tolerance = NAN}), "NaN");
  CHECK(asof_join(device, std::vector{1.0}, std::vector{0.5}, {.tolerance = -0.0}) ==
        row_list{npos});
  CHECK_REFUSED(usage_error, asof_join(device, texts(1), row_list(1), texts(2), row_list(3)),
                "2 keys came with 3 right times");
}

}  // namespace
}  // namespace copse::test::draws

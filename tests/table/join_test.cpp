#include <functional>
#include <numeric>
#include <span>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "runtime/refusal.hpp"
#include "table/plain_joins.hpp"

namespace copse::test::draws {
namespace {

TEMPLATE_TEST_CASE("every kind of join gives the pairs of nested loops, whichever side is larger",
                   "", std::int64_t, float, std::string) {
  generator random(18);
  for (const auto& [lefts, rights] :
       {std::pair{0U, 0U}, {0U, 9U}, {9U, 0U}, {1U, 1U}, {700U, 90U}, {90U, 700U}, {400U, 400U}}) {
    for (const bool repeats : {false, true}) {
      CAPTURE(lefts, rights, repeats);
      auto left = column_of<TestType>(lefts + rights, (lefts + rights) / 5, random);
      std::vector<TestType> right;
      for (; left.size() > lefts; left.pop_back()) {
        if (repeats ||
            std::ranges::count(right, comparable(left.back()), comparable<TestType>) == 0) {
          right.push_back(left.back());
        }
      }
      for (const how kind : all_hows) {
        CAPTURE(kind);
        const row_pairs pairs = nested_loops(left.size(), right.size(), kind, [&](row a, row b) {
          return comparable(left[a]) == comparable(right[b]);
        });
        CHECK((join(test_device(), left, right, kind) == pairs));
        CHECK((downloaded(join(test_device(), uploaded(left), right, kind)) == pairs));
      }
    }
  }
}

TEMPLATE_TEST_CASE("many keys on the device meet a side beyond the cache with the same pairs", "",
                   std::int64_t, float) {
  const scoped_tuning tuned;
  tuned.search().cache_bytes = 0;
  generator random(20);
  auto many = column_of<TestType>(790, 120, random);
  const std::vector<TestType> few(many.begin() + 700, many.end());
  many.resize(700);
  const auto same = [&](row a, row b) { return comparable(many[a]) == comparable(few[b]); };
  const launch_count dictionary_searches("find_codes");
  for (const how kind : all_hows) {
    CAPTURE(kind);
    CHECK((downloaded(join(test_device(), uploaded(many), few, kind)) ==
           nested_loops(700, 90, kind, same)));
    CHECK((join(test_device(), few, uploaded(many), kind) ==
           nested_loops(90, 700, kind, [&](row a, row b) { return same(b, a); })));
  }
  CHECK(dictionary_searches() == 0);
}

TEST_CASE("a join's key may have several columns, wherever they lie") {
  const texts cities{"ab", "a", "ab"};
  const std::vector<std::int32_t> years{1, 1, 2};
  const strings other_cities(test_device(), {"ab", "ab", "b", "ab"});
  const array<std::int32_t> other_years(test_device(), {0, 2, 1, 1, 2});
  CHECK(join(test_device(), std::tie(cities, years),
             std::forward_as_tuple(other_cities, other_years.slice(1, 4)),
             how::outer) == row_pairs{{0, 1, 2, 2, npos}, {1, npos, 0, 3, 2}});
}

TEST_CASE("one key may have a million partners, on either side") {
  const row_list few{3, 7, 9};
  const row_list many(1'000'000, 7);
  row_list counted(many.size());
  std::iota(counted.begin(), counted.end(), 0);
  CHECK((join(test_device(), few, many) == row_pairs{row_list(many.size(), 1), counted}));
  CHECK((join(test_device(), many, few) == row_pairs{counted, row_list(many.size(), 1)}));
}

TEST_CASE("a result too large for the device is out of memory, with the number of pairs") {
  const row_list same(1'000'000, 7);
  CHECK_REFUSED(out_of_memory, join(test_device(), same, same), "1000000000000 pairs");
  CHECK(join(test_device(), same, same, how::anti).left.empty());
}

TEST_CASE("an answer is refused for the copies that are planned, before it is allocated") {
  const row_list same(1'000, 7);
  const sorted_index<row> index(test_device(), same);
  const array<row> keys = uploaded(same);
  const detail::typed_column column = detail::batch_of(keys).get();
  const auto paired = [&] {
    return detail::join_keys(test_device(), {&column, 1}, {&column, 1}, how::inner).left.size();
  };
  const auto matched = [&] {
    return detail::internals::of(index).range(column, column).rows.size();
  };
  constexpr std::size_t gigabyte = 1'000'000'000;
  {
    const detail::planned_copies copies({.on_host = gigabyte});
    CHECK_REFUSED(out_of_memory, paired(), "1000000 pairs", "1000000.0 GB of the host's memory");
    CHECK_REFUSED(out_of_memory, matched(), "1000000 matches", "GB of the host's memory");
  }
  {
    const detail::planned_copies copies({.on_device = gigabyte});
    CHECK_REFUSED(out_of_memory, paired(), "1000000 pairs", "1000000008 bytes each");
  }
  CHECK(paired() == 1'000'000);
  CHECK(matched() == 1'000'000);
}

TEST_CASE("a host answer counts its vectors") {
  const row_list same(1'000'000, 7);
  const bool shares = test_device().device().shares_host_memory;
  CHECK_REFUSED(out_of_memory, join(test_device(), same, same),
                shares ? "at 12 bytes each" : "at 8 bytes each", "of the host's memory");
  CHECK_REFUSED(out_of_memory, sorted_index<row>(test_device(), same).find_all(same),
                shares ? "at 8 bytes each" : "at 4 bytes each", "of the host's memory");
}

TEST_CASE("pairs_of gives an index's matches as the pairs of a join") {
  generator random(19);
  for (const std::size_t count : {0U, 1U, 900U}) {
    const auto left = column_of<std::uint32_t>(count, 300, random);
    row_list right(left.rbegin(), left.rend());
    right.resize(count / 3);
    const sorted_index<std::uint32_t> index(test_device(), right);
    const row_pairs pairs = nested_loops(left.size(), right.size(), how::inner,
                                         [&](row a, row b) { return left[a] == right[b]; });
    CHECK((pairs_of(test_device(), index.find_all(left)) == pairs));
    CHECK((downloaded(pairs_of(test_device(), index.find_all(uploaded(left)))) == pairs));
  }
}

TEST_CASE("joins refuse columns that do not fit together") {
  const context& device = test_device();
  CHECK_REFUSED(usage_error,
                join(device, std::tuple(row_list(1), texts(1)), std::tuple(row_list(2), texts(3))),
                "3 rows", "has 2");
  const row one = 0;
  CHECK_REFUSED(usage_error, join(device, row_list(1), std::span<const row>(&one, npos)),
                "4294967294");
  CHECK_REFUSED(usage_error, pairs_of(device, matches{}), "one more offset");
  CHECK_REFUSED(usage_error, pairs_of(device, matches{{0, 2, 1}, {5, 6}}),
                "offset 2 of the queries");
  CHECK_REFUSED(usage_error, pairs_of(device, matches{{0, 1}, {5, 6}}), "from 0 to their 2 rows");
}

static_assert(
    std::invocable<decltype(join), context, std::vector<long long>, array<std::int64_t>> &&
    !std::invocable<decltype(join), context, std::vector<int>, std::vector<long>> &&
    !std::invocable<decltype(join), context, std::tuple<texts, texts>, texts>);

}  // namespace
}  // namespace copse::test::draws

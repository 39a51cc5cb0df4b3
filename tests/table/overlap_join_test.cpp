#include <algorithm>
#include <chrono>
#include <future>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>

#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "harness/scoped_layer_tuning.hpp"
#include "runtime/refusal.hpp"
#include "table/overlap_pairs.hpp"
#include "table/plain_joins.hpp"

namespace copse::test::draws::intervals {
namespace {

using longs = std::vector<std::int64_t>;
using spans = std::vector<std::uint64_t>;

/// A row as the plain answers see it. `End` has the order of the exact values.
template <class End>
struct plain_row {
  /// False with a null, or with a NaN.
  bool known;
  std::string key;
  End low;
  End high;
};

template <class End>
struct plain_sides {
  [[nodiscard]] bool is_usable(row i) const { return left[i].known && left[i].low <= left[i].high; }

  [[nodiscard]] bool meet(row i, row j) const {
    const plain_row<End>& a = left[i];
    const plain_row<End>& b = right[j];
    if (!is_usable(i) || !b.known || a.key != b.key) {
      return false;
    }
    return !half_open ? a.low <= b.high && b.low <= a.high
           : points   ? b.low <= a.low && a.low < b.high
                      : std::max(a.low, b.low) < std::min(a.high, b.high);
  }

  [[nodiscard]] row_pairs pairs(how kind) const {
    row_pairs all =
        nested_loops(left.size(), right.size(), kind, [&](row i, row j) { return meet(i, j); });
    for (auto first = all.left.begin(); !all.right.empty() && first != all.left.end();) {
      const auto end = std::upper_bound(first, all.left.end(), *first);
      if (*first != npos) {
        std::stable_sort(all.right.begin() + (first - all.left.begin()),
                         all.right.begin() + (end - all.left.begin()),
                         [&](row a, row b) { return right[a].low < right[b].low; });
      }
      first = end;
    }
    return all;
  }

  [[nodiscard]] row_list counts() const {
    row_list each(left.size());
    for (const row i : pairs(how::inner).left) {
      ++each[i];
    }
    return each;
  }

  /// For numbers. The distance beside `npos` is 7.
  [[nodiscard]] auto nearest() const {
    using length = decltype(apart(End(), End()));
    std::pair found{row_list(left.size(), npos), std::vector<length>(left.size(), 7)};
    for (row i = 0; i < left.size(); ++i) {
      std::vector<std::tuple<length, int, End, row>> near;
      for (row j = 0; j < right.size() && is_usable(i); ++j) {
        const End low = std::max(left[i].low, right[j].low);
        const End high = std::min(left[i].high, right[j].high);
        if (right[j].known && right[j].key == left[i].key) {
          const int side = meet(i, j) ? 0 : right[j].high <= left[i].low ? 1 : 2;
          near.emplace_back(low > high ? apart(high, low) : 0, side,
                            side == 1 ? End() : right[j].low, j);
        }
      }
      if (!near.empty()) {
        std::tie(found.second[i], std::ignore, std::ignore, found.first[i]) =
            std::ranges::min(near);
      }
    }
    return found;
  }

  std::vector<plain_row<End>> left;
  std::vector<plain_row<End>> right;
  bool half_open;
  bool points;
};

/// Spreads each row's label to its neighbours, one link at a time.
template <class T>
row_list plain_clusters(const std::vector<plain_row<T>>& rows, T gap) {
  row_list codes(rows.size(), npos);
  row next = 0;
  for (row first = 0; first < rows.size(); ++first) {
    if (!rows[first].known || codes[first] != npos) {
      continue;
    }
    codes[first] = next++;
    for (row_list due{first}; !due.empty();) {
      const plain_row<T>& one = rows[due.back()];
      due.pop_back();
      for (row j = 0; j < rows.size(); ++j) {
        const T low = std::max(one.low, rows[j].low);
        const T high = std::min(one.high, rows[j].high);
        if (codes[j] == npos && rows[j].known && rows[j].key == one.key &&
            (low <= high || apart(high, low) <= apart(T{0}, gap))) {
          codes[j] = codes[first];
          due.push_back(j);
        }
      }
    }
  }
  return codes;
}

template <class T>
struct typed_side {
  /// Most are short and touch others. A few are long, or lie at the ends of the type.
  typed_side(std::size_t count, std::size_t first_key, bool may_reverse, generator& random) {
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_odd = !std::floating_point<T> && random() % 12 == 0;
      T low = is_odd ? any<T>(random) : static_cast<T>(random() % (count + 20));
      T high = is_odd ? any<T>(random)
                      : low + static_cast<T>(random() % (random() % 9 == 0 ? count + 1 : 4));
      if ((high < low) != (may_reverse && random() % 10 == 0)) {
        std::swap(low, high);
      }
      if constexpr (std::floating_point<T>) {
        low = random() % 40 == 0 ? NAN : random() % 40 == 0 ? -INFINITY : low / 4;
        high = random() % 40 == 0 ? NAN : random() % 40 == 0 ? INFINITY : high / 4;
      }
      keys.emplace_back(first_key + random() % 3, 'k');
      lows.push_back(low);
      highs.push_back(high);
    }
  }

  [[nodiscard]] std::vector<plain_row<T>> plain(bool keyed, bool points = false) const {
    std::vector<plain_row<T>> rows;
    for (std::size_t i = 0; i < lows.size(); ++i) {
      const T high = points ? lows[i] : highs[i];
      rows.push_back(
          {!std::isnan(lows[i]) && !std::isnan(high), keyed ? keys[i] : "", lows[i], high});
    }
    return rows;
  }

  texts keys;
  std::vector<T> lows;
  std::vector<T> highs;
};

template <class T>
void check_nearest(const nearest_rows<row_list>& found, const plain_sides<T>& plain) {
  const auto [rows, distances] = plain.nearest();
  CHECK((found.rows == rows));
  CHECK((found.distances.template values<decltype(apart(T(), T()))>(7).to_vector() == distances));
}

TEMPLATE_TEST_CASE("joins and clusters of intervals give what nested loops do", "", std::int32_t,
                   std::int64_t, std::uint64_t, float, double) {
  const context& device = test_device();
  generator random(70);
  const scoped_layer_tuning<detail::overlap_tuning> tuned;
  for (const auto& [lefts, rights] :
       {std::pair{0U, 5U}, {5U, 0U}, {1U, 1U}, {300U, 64U}, {70U, 600U}, {40U, 9U}}) {
    const typed_side<TestType> left(lefts, 0, true, random);
    const typed_side<TestType> right(rights, 1, false, random);
    for (const bool half_open : {false, true}) {
      const overlap_joiner joiner(device, right.lows, right.highs, {half_open});
      const plain_sides<TestType> keyed{left.plain(true), right.plain(true), half_open, false};
      const plain_sides<TestType> whole{left.plain(false), right.plain(false), half_open, false};
      const plain_sides<TestType> points{left.plain(false, true), whole.right, half_open, true};
      for (const how kind : all_hows) {
        tuned->piece_pairs = one_of<std::uint32_t>({1, 3, 64}, random);
        tuned->most_walked_pairs = one_of<std::uint32_t>({1, 20, 1000}, random);
        CAPTURE(lefts, rights, half_open, kind, tuned->piece_pairs, tuned->most_walked_pairs);
        CHECK((overlap_join(device, left.keys, left.lows, left.highs, right.keys, right.lows,
                            right.highs, kind, {half_open}) == keyed.pairs(kind)));
        CHECK((joiner.probe(left.lows, left.highs, kind) == whole.pairs(kind)));
        CHECK((joiner.probe(left.lows, std::nullopt, kind) == points.pairs(kind)));
      }
      CAPTURE(lefts, rights, half_open);
      CHECK((joiner.count(uploaded(left.lows), left.highs).to_vector() == whole.counts()));
      check_nearest(nearest_join(device, left.keys, left.lows, left.highs, right.keys, right.lows,
                                 right.highs, {half_open}),
                    keyed);
      check_nearest(joiner.nearest(left.lows, left.highs), whole);
      check_nearest(joiner.nearest(left.lows, std::nullopt), points);
    }
    for (const TestType gap : {TestType{0}, TestType{2}, std::numeric_limits<TestType>::max()}) {
      CAPTURE(rights, gap);
      CHECK((cluster_intervals(device, right.keys, right.lows, right.highs, gap) ==
             plain_clusters(right.plain(true), gap)));
      CHECK((cluster_intervals(device, right.lows, right.highs, gap) ==
             plain_clusters(right.plain(false), gap)));
    }
  }
}

/// Columns of any types and forms, with values that few other types have.
struct untyped_side {
  untyped_side(const std::vector<data_type>& family, std::size_t count, generator& random) {
    columns.push_back(any_column(type_id::string, {{"a"}, {"b"}}, count, random));
    for (int end = 0; end < 2; ++end) {
      const data_type type = one_of(family, random);
      samples pool = awkward_samples(type);
      std::erase_if(pool, [&](const sample& one) {
        const int128 limit = 1'000'000'000'000'000'000;
        return type.precision() > 18 && (one.count >= limit || one.count <= -limit);
      });
      columns.push_back(any_column(type, pool, count, random));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const auto keys = keys_at(columns, i);
      const bool has_nan = keys[1] == float_sample(NAN).key || keys[2] == float_sample(NAN).key;
      plain.push_back({!has_null(keys) && !has_nan, keys[0].value_or(""), keys[1].value_or(""),
                       keys[2].value_or("")});
    }
  }

  plain_key columns;
  std::vector<plain_row<std::string>> plain;
};

TEST_CASE("intervals with ends of four types meet by their exact values") {
  const context& device = test_device();
  generator random(71);
  for (std::size_t round = 0; round < 120; ++round) {
    const std::vector<data_type> family = round % 4 == 0 ? instant_types() : number_types();
    const untyped_side left(family, 60, random);
    untyped_side right(family, 90, random);
    const std::vector<column> lefts = columns_in(left.columns);
    std::vector<column> rights = columns_in(right.columns);
    CAPTURE(round, described(left.columns), described(right.columns));

    const auto is_reversed = [](const auto& one) { return one.known && one.high < one.low; };
    const auto first = std::ranges::find_if(right.plain, is_reversed);
    if (first != right.plain.end()) {
      CHECK_REFUSED(usage_error, overlap_joiner(device, rights[0], rights[1], rights[2]),
                    "row " + std::to_string(first - right.plain.begin()) + " is reversed");
    }
    row_list kept = all_rows(right.plain.size());
    std::erase_if(kept, [&](row i) { return is_reversed(right.plain[i]); });
    std::erase_if(right.plain, is_reversed);
    std::ranges::for_each(rights, [&](column& one) { one = take(one, kept); });

    const plain_sides<std::string> plain{left.plain, right.plain, round % 3 != 0, false};
    const overlap_joiner joiner(device, rights[0], rights[1], rights[2], {plain.half_open});
    CHECK((downloaded(joiner.probe(lefts[0], lefts[1], lefts[2], how::outer)) ==
           plain.pairs(how::outer)));
    plain_sides<std::string> points{{}, right.plain, plain.half_open, true};
    for (std::size_t i = 0; i < left.plain.size(); ++i) {
      const auto keys = keys_at(left.columns, i);
      const plain_row<std::string>& one = left.plain[i];
      points.left.push_back(
          {keys[0] && keys[1] && one.low != float_sample(NAN).key, one.key, one.low, one.low});
    }
    CHECK((joiner.count(lefts[0], lefts[1], std::nullopt).to_vector() == points.counts()));
  }
}

TEST_CASE("a query lists thousands of partners in order, whether they nest or lie far apart") {
  const context& device = test_device();
  // Each even row holds all that follow it. The odd rows are points.
  longs lows(40'000);
  std::iota(lows.begin(), lows.end(), 0);
  longs highs = lows;
  for (std::size_t i = 0; i < highs.size(); i += 2) {
    highs[i] = 100'000 - lows[i];
  }
  plain_sides<std::int64_t> plain{{}, {}, false, false};
  const longs left_lows{50'000, -5, 200'000, 0, 39'000, 99'990};
  const longs left_highs{50'000, 3, 200'000, 50'000, 39'500, 99'999};
  for (std::size_t i = 0; i < lows.size(); ++i) {
    plain.right.push_back({true, "", lows[i], highs[i]});
  }
  for (std::size_t i = 0; i < left_lows.size(); ++i) {
    plain.left.push_back({true, "", left_lows[i], left_highs[i]});
  }
  CHECK((overlap_join(device, left_lows, left_highs, lows, highs, how::left) ==
         plain.pairs(how::left)));
  CHECK(cluster_intervals(device, lows, highs) == row_list(lows.size(), 0));
}

TEST_CASE("touching intervals meet unless they are half-open, and are no distance apart") {
  const context& device = test_device();
  const longs one{1};
  const longs five{5};
  const longs nine{9};
  CHECK(count_overlaps(device, five, nine, one, five) == row_list{1});
  CHECK(count_overlaps(device, five, nine, one, five, {.half_open = true}) == row_list{0});
  // The second meets it, and so wins over the first, which only touches it.
  const auto found =
      nearest_join(device, five, nine, longs{1, 8}, longs{5, 9}, {.half_open = true});
  CHECK(found.rows == row_list{1});
  CHECK(cluster_intervals(device, longs{5, 1, 10}, longs{9, 5, 11}) == row_list{0, 0, 1});
}

TEST_CASE("distances between intervals are exact, in a type that holds them") {
  const context& device = test_device();
  const longs least{INT64_MIN};
  const longs most{INT64_MAX};
  CHECK(nearest_join(device, least, least, most, most)
            .distances.values<std::uint64_t>()
            .to_vector() == spans{UINT64_MAX});
  const longs both{INT64_MIN, INT64_MAX};
  CHECK(cluster_intervals(device, both, both, UINT64_MAX - 1) == row_list{0, 1});
  CHECK(cluster_intervals(device, both, both, UINT64_MAX) == row_list{0, 0});

  const auto distances = [&](const column& left, const column& right) {
    return nearest_join(device, left, std::nullopt, right, right).distances;
  };
  const column halves = distances(column(device, {2.5}), column(device, {1, 7}));
  CHECK(halves.type() == type_id::float64);
  CHECK(halves.values<double>().to_vector() == std::vector{1.5});
  const column odd = distances(column(device, {0.5F}), column(device, longs{1 << 24}));
  CHECK(odd.values<double>().to_vector() == std::vector{16'777'215.5});
  CHECK(distances(column(device, {2.0F}), column(device, longs{1})).type() == type_id::float64);
  const data_type cents = data_type::decimal(18, 2);
  const std::int64_t nines = 999'999'999'999'999'999;
  const column far = distances(column(device, {nines}, cents), column(device, {-nines}, cents));
  CHECK(far.type() == data_type::decimal(19, 2));
  CHECK(far.values<std::int64_t>().to_vector() == longs{2 * nines});
  const data_type fine = data_type::instant(time_unit::nanosecond);
  const column late = distances(column(device, longs{1}, data_type::instant(time_unit::second)),
                                column(device, longs{7}, fine));
  CHECK(late.type() == data_type::duration(time_unit::nanosecond));
  CHECK(late.values<std::int64_t>().to_vector() == longs{999'999'993});
  CHECK_REFUSED(overflow_error,
                distances(column(device, longs{-9}, fine), column(device, most, fine)),
                "coarser unit");
  CHECK_REFUSED(usage_error, distances(column(device, {0.5}), column(device, most)), "one type");
}

TEST_CASE("a gap between times is a duration, unless it is zero") {
  using namespace std::chrono_literals;
  const context& device = test_device();
  const column times(device, std::vector<std::optional<std::int64_t>>{120, std::nullopt, 0, 60},
                     data_type::instant(time_unit::second));
  CHECK(cluster_intervals(device, times, times).to_vector() == row_list{0, npos, 1, 2});
  CHECK(cluster_intervals(device, times, times, 59'999ms).to_vector() == row_list{0, npos, 1, 2});
  CHECK(cluster_intervals(device, times, times, 1min).to_vector() == row_list{0, npos, 0, 0});
  CHECK_REFUSED(type_error, cluster_intervals(device, times, times, 60), "gap", "duration");
  CHECK_REFUSED(usage_error, cluster_intervals(device, times, times, -1s), "negative");
}

TEST_CASE("an overlap_joiner keeps its own ends, and serves many threads") {
  const context& device = test_device();
  array<std::int64_t> ends(device, longs{1, 5});
  const overlap_joiner joiner(device, ends, ends);
  ends.write()[1] = 0;
  CHECK(joiner.size() == 2);
  std::vector<std::future<row_list>> answers(4);
  std::ranges::generate(answers, [&] {
    return std::async(std::launch::async, [&] {
      return joiner.nearest(std::vector{4.5, 2.0}, std::nullopt).rows;
    });
  });
  CHECK(std::async([&] { return joiner.probe(longs{0}, longs{9}); }).get().right == row_list{0, 1});
  for (std::future<row_list>& one : answers) {
    CHECK(one.get() == row_list{1, 0});
  }
}

TEST_CASE("calls on intervals refuse what they cannot pair, and name the cause") {
  const context& device = test_device();
  const longs two{1, 2};
  CHECK_REFUSED(usage_error, cluster_intervals(device, longs{1, 5, 9}, longs{1, 4, 8}),
                "row 1 is reversed");
  CHECK_REFUSED(usage_error, count_overlaps(device, two, longs{3}, two, two), "2 left low ends",
                "1 high ends");
  CHECK_REFUSED(usage_error, count_overlaps(device, texts(2), two, two, texts(3), two, two),
                "3 keys", "2 right low ends");
  CHECK_REFUSED(usage_error, overlap_joiner(device, two, two).count(texts(2), two, two),
                "only one side has a key");
  const column days(device, two, data_type::date());
  CHECK_REFUSED(type_error, count_overlaps(device, two, two, days, days), "cannot be compared");
  CHECK_REFUSED(type_error, count_overlaps(device, two, days, two, two), "cannot be compared");
  CHECK_REFUSED(type_error, cluster_intervals(device, column(device, texts(2)), two),
                "give numbers or times");
  const longs zeros(400'000);
  CHECK_REFUSED(out_of_memory, overlap_join(device, zeros, zeros, zeros, zeros),
                "160000000000 pairs");
}

}  // namespace
}  // namespace copse::test::draws::intervals

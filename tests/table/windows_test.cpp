#include <cmath>
#include <map>
#include <numeric>

#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "harness/scoped_layer_tuning.hpp"
#include "runtime/doubles.hpp"
#include "runtime/refusal.hpp"
#include "table/running_folds.hpp"

namespace copse::test::draws::windowed {
namespace {

using key_list = std::vector<std::optional<std::string>>;
/// For each row, the rows that its answer is of; or nothing, if it has no answer.
using row_sets = std::vector<std::optional<row_list>>;

bool has_doubles() { return detail::has_doubles(test_device()); }

/// Every third round takes the ways of long columns.
struct small_seams {
  explicit small_seams(int round) {
    if (round % 3 == 2) {
      sorts->brief_max_rows = 0;
      order->least_toured_rows = 0;
      running->most_slots = 4;
      running->least_segment_rows = 300;
    }
  }

  scoped_tuning sorts;
  scoped_layer_tuning<detail::timeline_tuning> order;
  scoped_layer_tuning<detail::running_tuning> running;
};

samples quarters(const data_type& type, std::size_t count, generator& random) {
  samples pool;
  while (pool.size() < count) {
    pool.push_back(sample_near(type, static_cast<double>(random() % 400) / 4 - 30));
  }
  return pool;
}

plain_key any_groups(std::size_t size, generator& random) {
  const data_type type = one_of<data_type>({type_id::string, type_id::int32}, random);
  return {any_column(
      type, is_textual(type) ? few_samples(type) : quarters(type, 1 + random() % 40, random), size,
      random)};
}

plain_column any_values(const data_type& type, bool is_tame, std::size_t size, generator& random) {
  samples pool = is_textual(type) ? few_samples(type)
                 : is_tame        ? quarters(type, 40, random)
                                  : awkward_samples(type);
  std::erase_if(pool, [](const sample& one) { return std::isnan(one.real); });
  return any_column(type, pool, size, random);
}

row_sets with_values(row_sets sets, const plain_column& x) {
  for (std::optional<row_list>& rows : sets) {
    if (rows) {
      std::erase_if(*rows, [&](row i) { return !x.plain[i]; });
    }
  }
  return sets;
}

key_list plain_best(const row_sets& sets, const plain_column& x, bool least) {
  const auto by_value = [&](row i) { return x.plain[i].value_or(sample()).key; };
  row_list best;
  for (const std::optional<row_list>& rows : with_values(sets, x)) {
    best.push_back(!rows || rows->empty() ? npos
                   : least                ? std::ranges::min(*rows, {}, by_value)
                                          : std::ranges::max(*rows, {}, by_value));
  }
  return keys_in(x.plain, best);
}

/// Of quarters, which add without rounding.
key_list plain_sums(const row_sets& sets, const plain_column& x, const data_type& type) {
  key_list sums;
  for (const std::optional<row_list>& rows : with_values(sets, x)) {
    sample all;
    for (const row i : rows.value_or(row_list())) {
      all.count += x.plain[i].value_or(sample()).count;
      all.real += x.plain[i].value_or(sample()).real;
    }
    sums.push_back(
        !rows ? std::nullopt
              : std::optional(
                    (is_real(type) ? float_sample(all.real) : counting(type).at(all.count)).key));
  }
  return sums;
}

/// The means, or with a `ddof` the standard deviations.
bool are_near(const column& found, const row_sets& sets, const plain_column& x,
              std::optional<unsigned> ddof = std::nullopt) {
  const long double slack = found.type() == type_id::float32 ? 1e-6L : 1e-13L;
  const auto is_near = [&](double one, const std::optional<row_list>& rows) {
    if (!rows || rows->size() <= ddof.value_or(0)) {
      return one == -1234.5;
    }
    const auto mean_of = [&](auto term, unsigned lost) {
      long double sum = 0;
      for (const row i : *rows) {
        sum += term(static_cast<long double>(x.plain[i].value_or(sample()).real));
      }
      return sum / static_cast<long double>(rows->size() - lost);
    };
    const long double mean = mean_of(std::identity(), 0);
    const long double wanted =
        ddof ? std::sqrt(mean_of([&](long double v) { return (v - mean) * (v - mean); }, *ddof))
             : mean;
    return std::fabs(one - wanted) <= slack * (1 + std::fabs(wanted));
  };
  return std::ranges::equal(found.values<double>(-1234.5).to_vector(), with_values(sets, x),
                            is_near);
}

std::vector<std::int64_t> sizes_of(const row_sets& sets) {
  std::vector<std::int64_t> sizes;
  for (const std::optional<row_list>& rows : sets) {
    sizes.push_back(rows ? static_cast<std::int64_t>(rows->size()) : -1);
  }
  return sizes;
}

/// So few types that their kernels are quick to build, one for each kind of fold.
data_type summed_type(int round) {
  const std::array<data_type, 7> types{type_id::int16, type_id::float32, data_type::decimal(9, 2),
                                       type_id::int64, type_id::float64, data_type::decimal(30, 2),
                                       type_id::uint64};
  const data_type& type = types.at(static_cast<std::size_t>(round) % types.size());
  return type == type_id::float64 && !has_doubles() ? type_id::float32 : type;
}

row_sets plain_windows(const plain_key& key, const plain_column& times, double length,
                       closed ends) {
  std::map<key_list, row_list> groups;
  for (const row i : all_rows(times.plain.size())) {
    if (times.plain[i] && !has_null(keys_at(key, i))) {
      groups[keys_at(key, i)].push_back(i);
    }
  }
  const auto time = [&](row i) { return times.plain[i].value_or(sample()).real; };
  row_sets sets(times.plain.size());
  for (const auto& [name, rows] : groups) {
    for (const row i : rows) {
      std::ranges::copy_if(rows, std::back_inserter(sets[i].emplace()), [&](row other) {
        const double age = time(i) - time(other);
        return (age > 0 || (age == 0 && (ends == closed::right || ends == closed::both))) &&
               (age < length || (age == length && (ends == closed::left || ends == closed::both)));
      });
    }
  }
  return sets;
}

/// The same values in their order, which is that of most ticks.
plain_column in_order(const plain_column& times) {
  nullable_samples plain = times.plain;
  std::ranges::sort(plain, {}, [](const auto& one) { return one.value_or(sample()).key; });
  return {column_with(times.values.type().values(), plain), plain};
}

TEST_CASE("rolling statistics are those of the rows in each plain window") {
  generator random(1);
  const std::vector<data_type> time_types{type_id::int8,
                                          type_id::int64,
                                          type_id::uint32,
                                          type_id::float32,
                                          type_id::float64,
                                          data_type::decimal(20, 2),
                                          data_type::instant(time_unit::millisecond)};
  for (int round = 0; round < 42; ++round) {
    const small_seams tuned(round);
    const std::size_t size = round % 11 == 5 ? 2100 : seams.at(random() % 11);
    const plain_key key = random() % 3 == 0 ? plain_key() : any_groups(size, random);
    const data_type clock = one_of(time_types, random);
    plain_column times =
        any_column(clock, quarters(clock, 1 + random() % 300, random), size, random);
    times = random() % 2 == 0 ? in_order(times) : times;
    const auto length = one_of<double>({0, 0.25, 1, 2.5, 7, 30, 1000}, random);
    const auto ends = static_cast<closed>(random() % 4);
    const distance window =
        clock.id() == type_id::instant ? distance(length, time_unit::second) : distance(length);
    const plain_column x = any_values(summed_type(round), true, size, random);
    const plain_column y =
        any_values(one_of(one_of(type_families(), random), random), false, size, random);
    CAPTURE(round, described(key), described({times, x, y}), length, static_cast<int>(ends));

    const windows found = key.empty()
                              ? rolling(test_device(), times.values, window, ends)
                              : rolling(test_device(), times.values, window, columns_in(key), ends);
    const row_sets sets = plain_windows(key, times, length, ends);
    CHECK(found.size() == size);
    CHECK(found.count().values<std::int64_t>(-1).to_vector() == sizes_of(sets));
    CHECK(found.count(y.values).values<std::int64_t>(-1).to_vector() ==
          sizes_of(with_values(sets, y)));
    CHECK(keys_in(found.min(y.values)) == plain_best(sets, y, true));
    CHECK(keys_in(found.max(y.values)) == plain_best(sets, y, false));
    const column sums = found.sum(x.values);
    CHECK(keys_in(sums) == plain_sums(sets, x, sums.type()));
    CHECK(are_near(found.mean(x.values), sets, x));
    if (has_doubles()) {
      const auto ddof = static_cast<unsigned>(random() % 3);
      CHECK(are_near(found.std(x.values, ddof), sets, x, ddof));
    }
  }
}

TEST_CASE("running statistics, shifts and ranks are those of the plain groups") {
  generator random(2);
  for (int round = 0; round < 28; ++round) {
    const small_seams tuned(round);
    const std::size_t size = round % 8 == 3 ? 2100 : seams.at(random() % 11);
    const plain_key key = any_groups(size, random);
    const plain_column x = any_values(summed_type(round), true, size, random);
    const plain_column y =
        any_values(one_of(one_of(type_families(), random), random), false, size, random);
    const auto by = one_of<std::int64_t>({0, 1, 1, -1, 3, -70, INT64_MIN, INT64_MAX}, random);
    const auto method = static_cast<rank_method>(round % 5);
    const bool descending = random() % 2 == 0;
    CAPTURE(round, described(key), described({x, y}), by, descending);

    std::map<key_list, row_list> members;
    for (const row i : all_rows(size)) {
      members[keys_at(key, i)].push_back(i);
    }
    std::vector<std::int64_t> counts(size);
    row_sets of_x(size);
    row_sets of_y(size);
    row_list sources(size, npos);
    std::vector<double> ranks(size, -1);
    for (const auto& [name, rows] : members) {
      const auto count = static_cast<std::int64_t>(rows.size());
      for (std::int64_t place = 0; place < count; ++place) {
        const row i = rows.begin()[place];
        const row_list so_far(rows.begin(), rows.begin() + place + 1);
        counts[i] = place;
        of_x[i] = x.plain[i] ? std::optional(so_far) : std::nullopt;
        of_y[i] = y.plain[i] ? std::optional(so_far) : std::nullopt;
        sources[i] = by <= place && by > place - count ? rows.begin()[place - by] : npos;
      }
      std::map<std::string, row_list> ties;
      for (const row i : with_values({rows}, y).front().value_or(row_list())) {
        ties[y.plain[i].value_or(sample()).key].push_back(i);
      }
      std::vector<std::pair<std::string, row_list>> best_first(ties.begin(), ties.end());
      if (descending) {
        std::ranges::reverse(best_first);
      }
      double next = 1;
      double level = 1;
      for (const auto& [value, equal] : best_first) {
        const double least = next;
        const double most = least + static_cast<double>(equal.size() - 1);
        for (const row i : equal) {
          ranks[i] = std::array{(least + most) / 2, least, most, next++, level}.at(
              static_cast<std::size_t>(method));
        }
        ++level;
      }
    }

    const groups found = group_by(test_device(), columns_in(key));
    const column sums = found.cumsum(x.values);
    CHECK(keys_in(sums) == plain_sums(of_x, x, sums.type()));
    CHECK(keys_in(found.cummin(y.values)) == plain_best(of_y, y, true));
    CHECK(keys_in(found.cummax(y.values)) == plain_best(of_y, y, false));
    CHECK(found.cumcount().values<std::int64_t>().to_vector() == counts);
    CHECK(keys_in(found.shift(y.values, by)) == keys_in(y.plain, sources));
    CHECK(found.rank(y.values, method, descending ? order::descending : order::ascending)
              .values<double>(-1)
              .to_vector() == ranks);
  }
}

template <class T>
column numbers(std::vector<T> values) {
  return {test_device(), values};
}

std::vector<double> doubles_in(const column& found) { return found.values<double>(-1).to_vector(); }

TEST_CASE("a running sum of floats is the rounded sum so far, in any number of groups") {
  if (!has_doubles()) {
    CHECK_REFUSED(no_device, group_by(test_device(), std::vector{1}).cumsum(numbers<double>({1})),
                  "float32");
    return;
  }
  const groups one = group_by(test_device(), std::vector{0, 0, 0, 0});
  CHECK(doubles_in(one.cumsum(numbers<double>({1e20, -1e20, 5, 0}))) ==
        std::vector<double>{1e20, 0, 5, 5});
  CHECK(doubles_in(one.cumsum(numbers<double>({1e308, 1e308, -1e308, -1e308}))) ==
        std::vector<double>{1e308, HUGE_VAL, 1e308, 0});

  generator random(4);
  std::vector<row> keys(40'000);
  std::vector<double> values;
  std::vector<double> expected;
  std::map<row, int128> sums;
  for (row& key : keys) {
    key = random() % 2 == 0 ? 0 : static_cast<row>(random() % 9000);
    const std::uint64_t count = random() % 2 * (random() >> 11);
    values.push_back(static_cast<double>(count) * 0x1p-53);
    expected.push_back(static_cast<double>(sums[key] += count) * 0x1p-53);
  }
  CHECK(doubles_in(group_by(test_device(), keys).cumsum(numbers(values))) == expected);
}

TEST_CASE("no value outside a window affects its answer") {
  if (!has_doubles()) {
    CHECK_REFUSED(no_device, rolling(test_device(), std::vector{1}, 1).sum(numbers<double>({1})),
                  "float32");
    return;
  }
  for (const double spike : {1e300, double{INFINITY}, double{NAN}}) {
    const windows found = rolling(test_device(), std::vector{0, 10, 11, 12}, 5);
    const column values = numbers<double>({spike, 1, 2, 3});
    CHECK(doubles_in(found.sum(values).slice(1, 3)) == std::vector<double>{1, 3, 6});
    CHECK(doubles_in(found.max(values).slice(1, 3)) == std::vector<double>{1, 2, 3});
    CHECK(doubles_in(found.std(values).slice(1, 3)) == std::vector<double>{-1, std::sqrt(0.5), 1});
  }

  const windows together = rolling(test_device(), std::vector{1, 1, 1}, 1);
  CHECK(doubles_in(together.sum(numbers<double>({1e20, 5, -1e20})))[0] == 5);
  CHECK(doubles_in(together.mean(numbers<double>({0x1p1023, 0x1p1023, 0x1p1023})))[0] == 0x1p1023);

  generator random(3);
  std::vector<double> values(5000);
  std::ranges::generate(values, [&] { return static_cast<double>(random()) / 7e18; });
  const windows found = rolling(test_device(), all_rows(values.size()), 1500);
  const auto answers = [&] {
    return std::pair(doubles_in(found.sum(numbers(values)).slice(2500, 1000)),
                     doubles_in(found.std(numbers(values)).slice(2500, 1000)));
  };
  const auto calm = answers();
  values[1000] = INFINITY;
  values[3500] = -1e300;
  CHECK(answers() == calm);
}

TEST_CASE("a rolling standard deviation keeps its digits at any size of values") {
  if (!has_doubles()) {
    CHECK_REFUSED(no_device, rolling(test_device(), std::vector{1}, 1).std(numbers<float>({1})),
                  "float64");
    return;
  }
  const windows all = rolling(test_device(), std::vector{0, 0, 0, 0}, 1);
  const double wanted = std::sqrt(30.0);
  CHECK(doubles_in(all.std(numbers<double>({1e9 + 4, 1e9 + 7, 1e9 + 13, 1e9 + 16})))[0] == wanted);
  const std::int64_t far = INT64_MAX - 16;
  CHECK(doubles_in(all.std(numbers<std::int64_t>({far + 4, far + 7, far + 13, far + 16})))[0] ==
        wanted);
  const std::vector<wide_integer> wide{{-9, 4}, {-9, 7}, {-9, 13}, {-9, 16}};
  CHECK(doubles_in(all.std(column(test_device(), wide, data_type::decimal(38, 0))))[0] == wanted);
  const windows fours = rolling(test_device(), std::vector{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2}, 1);
  std::vector<double> values;
  std::vector<double> expected;
  for (const double scale : {0x1p900, 1.0, 0x1p-900}) {
    values.insert(values.end(), {4 * scale, 7 * scale, 13 * scale, 16 * scale});
    expected.insert(expected.end(), 4, wanted * scale);
  }
  CHECK(doubles_in(fours.std(numbers(values))) == expected);
}

TEST_CASE("windows at the ends of a type of times neither wrap nor round") {
  const auto counts = [](const auto& times, const distance& window, closed ends = closed::right) {
    return rolling(test_device(), times, window, ends).count().template values<int>(-1).to_vector();
  };
  const std::vector<std::int64_t> ends{INT64_MIN, 0, INT64_MAX};
  CHECK(counts(ends, 5) == std::vector{1, 1, 1});
  CHECK(counts(ends, UINT64_MAX) == std::vector{1, 2, 2});
  CHECK(counts(ends, UINT64_MAX, closed::both) == std::vector{1, 2, 3});
  CHECK(counts(ends, INFINITY) == std::vector{1, 2, 3});
  const std::vector<double> far{-HUGE_VAL, 1e20, 1e20 + 16384, HUGE_VAL, NAN};
  CHECK(counts(far, 1) == std::vector{1, 1, 1, 1, -1});
  CHECK(counts(far, 16383, closed::both) == std::vector{1, 1, 1, 1, -1});
  CHECK(counts(far, 16385) == std::vector{1, 1, 2, 1, -1});
  CHECK(counts(std::vector{1.0F, 1.0F}, 1e-60) == std::vector{2, 2});
  const column tenths(test_device(), std::vector<std::int64_t>{0, 1, 3}, data_type::decimal(3, 1));
  CHECK(counts(tenths, 0.1) == std::vector{1, 1, 1});
  CHECK(counts(tenths, 0.3, closed::both) == std::vector{1, 2, 3});
  CHECK(counts(far, INFINITY) == std::vector{1, 2, 3, 4, -1});
}

TEST_CASE("a rolling or running sum past its type is an error, but not one outside its window") {
  const column large = numbers<std::int64_t>({INT64_MAX, INT64_MAX, -INT64_MAX});
  const std::vector<int> times{0, 1, 2};
  CHECK(rolling(test_device(), times, 1).sum(large).values<std::int64_t>().to_vector() ==
        large.values<std::int64_t>().to_vector());
  CHECK(doubles_in(rolling(test_device(), times, 2).mean(large))[1] == 0x1p63);
  CHECK_REFUSED(overflow_error, rolling(test_device(), times, 2).sum(large), "int64");
  CHECK_REFUSED(overflow_error, group_by(test_device(), std::vector{7, 7, 7}).cumsum(large),
                "int64");
  CHECK(group_by(test_device(), std::vector{7, 8, 7})
            .cumsum(large)
            .values<std::int64_t>()
            .to_vector() == std::vector<std::int64_t>{INT64_MAX, INT64_MAX, 0});
}

TEST_CASE(
    "rolling refuses windows that do not suit the times, and values that do not suit the rows") {
  const context& device = test_device();
  const std::vector<int> times{1, 2};
  const column dates(device, std::vector<std::int64_t>{1, 2}, data_type::date());
  CHECK_REFUSED(usage_error, rolling(device, times, -1), "negative");
  CHECK_REFUSED(usage_error, rolling(device, times, NAN), "NaN");
  CHECK_REFUSED(type_error, rolling(device, times, std::chrono::seconds(1)), "must be a number");
  CHECK_REFUSED(type_error, rolling(device, dates, 1), "must be a duration");
  CHECK_REFUSED(type_error, rolling(device, column(device, texts{"a"}), 1), "numbers or times");
  CHECK_REFUSED(usage_error, rolling(device, times, 1, std::vector{1}), "1 keys", "2 times");
  CHECK_REFUSED(usage_error, rolling(device, times, 1).sum(numbers<int>({1})), "1 values");
  CHECK_REFUSED(type_error, rolling(device, times, 1).sum(dates), "date");
  CHECK_REFUSED(usage_error, group_by(device, times).shift(numbers<int>({1})), "1 values");
  CHECK_REFUSED(usage_error, group_by(device, times).rank(numbers<int>({1})), "1 values");
}

}  // namespace
}  // namespace copse::test::draws::windowed

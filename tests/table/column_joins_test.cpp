#include <chrono>
#include <future>
#include <map>

#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "harness/scoped_layer_tuning.hpp"
#include "runtime/refusal.hpp"
#include "table/key_tuning.hpp"
#include "table/plain_joins.hpp"

namespace copse::test::draws {
namespace {

/// Two keys whose columns compare, and numbers that are equal where their rows match.
struct key_sides {
  void add(const std::vector<data_type>& family, std::size_t lefts, std::size_t rights,
           generator& random) {
    for (const auto& [side, size] : {std::pair{&left, lefts}, {&right, rights}}) {
      const data_type type = one_of(family, random);
      side->push_back(any_column(type, few_samples(type), size, random));
    }
  }

  [[nodiscard]] std::function<bool(row, row)> equality(bool nulls_equal) const {
    std::map<std::vector<std::optional<std::string>>, row> numbers;
    const auto numbered = [&](const plain_key& key) {
      row_list each = all_rows(key[0].plain.size());
      for (row& at : each) {
        const auto keys = keys_at(key, at);
        at = has_null(keys) && !nulls_equal ? npos
                                            : numbers.emplace(keys, numbers.size()).first->second;
      }
      return each;
    };
    return [lefts = numbered(left), rights = numbered(right)](row a, row b) {
      return lefts[a] == rights[b] && lefts[a] != npos;
    };
  }

  void check_joins(const std::vector<how>& kinds, bool with_joiner = true) const {
    const scoped_layer_tuning<detail::key_tuning> tuned;
    for (const bool nulls_equal : {false, true}) {
      const std::function equal = equality(nulls_equal);
      const joiner prepared(test_device(), columns_in(right), nulls_equal);
      for (const how kind : kinds) {
        CAPTURE(described(left), described(right), nulls_equal, kind);
        const row_pairs pairs =
            nested_loops(left[0].plain.size(), right[0].plain.size(), kind, equal);
        for (const std::size_t few : {0U, 4096U}) {
          tuned->most_few_rows = few;
          CHECK((downloaded(join(test_device(), columns_in(left), columns_in(right), kind,
                                 nulls_equal)) == pairs));
        }
        CHECK((!with_joiner || downloaded(prepared.probe(columns_in(left), kind)) == pairs));
      }
    }
  }

  plain_key left;
  plain_key right;
};

const std::vector<how> every_how(all_hows.begin(), all_hows.end());

TEST_CASE("a join of columns of any types and forms gives the pairs of nested loops") {
  generator random(44);
  const auto families = type_families();
  for (std::size_t round = 0; round < 90; ++round) {
    const std::vector<std::pair<std::size_t, std::size_t>> sizes{
        {60, 60}, {70, 3}, {3, 70}, {20, 70}, {70, 20}, {0, 9}, {9, 0}, {1, 1}, {0, 0}};
    const auto [lefts, rights] = sizes[round % sizes.size()];
    key_sides sides;
    for (std::size_t width = 1 + random() % 5 / 2; width != 0; --width) {
      sides.add(one_of(families, random), lefts, rights, random);
    }
    CAPTURE(round);
    sides.check_joins({how::outer, one_of(every_how, random)});
  }
}

TEST_CASE("a join gives the same pairs when its keys go in many small pieces") {
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 900;
  generator random(45);
  for (const std::vector<data_type>& family : type_families()) {
    for (const auto& [lefts, rights] : {std::pair{150U, 100U}, {40U, 150U}}) {
      key_sides sides;
      sides.add(family, lefts, rights, random);
      sides.check_joins({how::outer});
      sides.add({type_id::string}, lefts, rights, random);
      sides.check_joins({how::left});
    }
  }
}

TEST_CASE("every kind of join takes 16 columns of 64 bits with nulls") {
  const context& device = test_device();
  key_sides sides;
  // Rows 2i and 2i + 1 differ from the last only in column i: by a null, and by the highest bit.
  for (std::size_t i = 0; i < 16; ++i) {
    const counting counts(type_id::int64);
    nullable_samples values(33, counts.at(0));
    values[2 * i].reset();
    values[2 * i + 1] = counts.at(INT64_MIN);
    sides.left.push_back({column_with(type_id::int64, values), values});
    std::ranges::reverse(values);
    sides.right.push_back({column_with(type_id::int64, values), values});
  }
  sides.check_joins(every_how);
  const std::vector wider(17, sides.left[0].values);
  CHECK_REFUSED(usage_error, join(device, wider, wider), "17", "16");
  CHECK_REFUSED(usage_error, joiner(device, wider), "17", "16");
}

TEST_CASE("zeros at the end of bytes do not count in a join if either side is padded") {
  generator random(46);
  const std::vector<data_type> others{type_id::bytes, type_id::padded_bytes,
                                      data_type::fixed_bytes(3)};
  for (std::size_t round = 0; round < 12; ++round) {
    key_sides sides;
    const std::size_t lefts = round % 4 < 2 ? 10 : 40;
    const data_type& other = others[round % 3];
    sides.left.push_back(
        any_column(type_id::padded_bytes, few_samples(type_id::bytes), lefts, random));
    sides.right.push_back(any_column(other, few_samples(other), 50 - lefts, random));
    for (plain_key* key : {&sides.left, &sides.right}) {
      for (std::optional<sample>& one : key->front().plain) {
        if (one) {
          one->key.erase(one->key.find_last_not_of('\0') + 1);
        }
      }
    }
    if (round % 2 == 0) {
      std::swap(sides.left, sides.right);
    }
    // A joiner has numbered its bytes before it learns that their zeros do not count.
    sides.check_joins({how::outer}, round % 2 == 0 || other != type_id::bytes);
  }
  const joiner twins(test_device(), texts{"a", std::string("a\0", 2)});
  CHECK_REFUSED(usage_error, twins.probe(column(test_device(), {"a"}, type_id::padded_bytes)),
                "zeros");
}

TEST_CASE("a column that has only nulls, and no type to speak of, meets any other") {
  const context& device = test_device();
  generator random(52);
  for (const std::vector<data_type>& family : type_families()) {
    for (const std::size_t size : {0U, 4U, 30U}) {
      const nullable_samples nulls(size);
      key_sides sides;
      sides.add(family, 12, 12, random);
      sides.left[0] = {random() % 2 == 0 ? detail::only_nulls(device, type_id::null, size)
                                         : column_with(type_id::float64, nulls),
                       nulls};
      for (int turn = 0; turn < 2; ++turn, std::swap(sides.left, sides.right)) {
        sides.check_joins({how::outer});
        if (!is_textual(family[0]) && sides.right[0].values.type().values().precision() <= 18) {
          CHECK(asof_join(device, sides.left[0].values, sides.right[0].values).to_vector() ==
                row_list(sides.left[0].plain.size(), npos));
        }
      }
      CHECK(argsort(device, sides.left[0].values).to_vector() == all_rows(size));
      sides.add(family, size, 12, random);
      sides.check_joins({how::outer});
    }
  }
}

TEST_CASE("a join refuses keys that do not compare") {
  const context& device = test_device();
  const std::vector<std::int64_t> counts{1};
  const column plain(device, counts, data_type::instant(time_unit::second));
  const column zoned(device, counts, data_type::instant(time_unit::second, "UTC"));
  CHECK_REFUSED(type_error, join(device, plain, counts), "datetime64[s]", "int64");
  CHECK_REFUSED(type_error, join(device, plain, zoned), "zone");
  CHECK_REFUSED(type_error, joiner(device, plain).probe(texts{"a"}), "datetime64[s]");
  CHECK_REFUSED(type_error,
                join(device, column(device, {"a"}), column(device, {"a"}, type_id::bytes)),
                "bytes");
  CHECK_REFUSED(usage_error, join(device, std::tie(plain, plain), plain), "2", "1");
  CHECK_REFUSED(usage_error, joiner(device, plain).probe(std::tie(plain, plain)), "2", "1");
  CHECK_REFUSED(usage_error, join(context(device.device()), plain, plain), "context");
}

TEST_CASE("joiners stay as they were made, whatever becomes of their input and their answers") {
  const context& device = test_device();
  std::optional keys = array<std::int32_t>(device, {7, 8, 9});
  std::optional times = array<double>(device, {1, 2, 3});
  std::optional names = texts{"a", "b", "a"};
  const joiner equal(device, *keys);
  const joiner named(device, std::tie(*names, *keys));
  const asof_joiner latest(device, times->slice(0, 3));
  const asof_joiner latest_named(device, *names, *times);
  std::ranges::fill(keys->write(), 0);
  std::ranges::fill(times->write(), 0);
  for (int round = 0; round < 2; ++round) {
    array_row_pairs pairs = equal.probe(array<std::int64_t>(device, {9, 7, 0}), how::left);
    CHECK(downloaded(pairs) == row_pairs{{0, 1, 2}, {2, 0, npos}});
    std::ranges::fill(pairs.right.write(), 1);
    CHECK(named.probe(std::tuple(texts{"a", "a"}, std::vector{8.0, 9.0})) == row_pairs{{1}, {2}});
    CHECK(latest.probe(std::vector{0, 2, 5}) == row_list{npos, 1, 2});
    CHECK(latest_named.probe(texts{"a", "b"}, std::vector{2.5, 9.0}) == row_list{0, 1});
    keys.reset();
    times.reset();
    names.reset();
  }
  CHECK((equal.size() == 3 && latest.size() == 3));
}

TEST_CASE("joiners answer many threads at once, from their first probe on") {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned.search().cache_bytes = 0;
  generator random(47);
  const auto left = column_of<std::int64_t>(300, 20, random);
  const std::vector right(left.begin(), left.begin() + 50);
  const row_pairs pairs =
      nested_loops(300, 50, how::left, [&](row a, row b) { return left[a] == right[b]; });
  row_list latest;
  for (const std::int64_t time : left) {
    latest.push_back(plain_asof(time, right, {}, [](row) { return true; }));
  }
  const column asked(device, left);
  const joiner equal(device, right);
  const asof_joiner timed(device, right);
  std::vector<std::future<bool>> threads(4);
  for (std::future<bool>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      return downloaded(equal.probe(asked, how::left)) == pairs &&
             timed.probe(asked).to_vector() == latest;
    });
  }
  for (std::future<bool>& thread : threads) {
    CHECK(thread.get());
  }
}

TEST_CASE("an as-of join of columns of any types picks the row that a scan of all would") {
  const context& device = test_device();
  generator random(48);
  using enum time_unit;
  const std::vector<std::vector<data_type>> time_families{
      {type_id::int8, type_id::uint32, type_id::int64, type_id::float32, type_id::float64,
       data_type::decimal(9, 2), data_type::decimal(30, 4)},
      {data_type::duration(minute), data_type::duration(second), data_type::duration(millisecond),
       data_type::duration(nanosecond)}};
  for (std::size_t round = 0; round < 120; ++round) {
    const bool are_times = round % 2 == 0;
    // Quarters are exact in every type, and so are the distances between them.
    const auto times_of = [&](std::size_t size) {
      const data_type type = one_of(time_families[are_times ? 1 : 0], random);
      samples pool(is_real(type) ? 1 : 0, float_sample(NAN));
      while (pool.size() < 25) {
        const double quarters = static_cast<double>(random() % 60) - 20;
        pool.push_back(sample_near(type, quarters / 4 * (are_times ? 15 : 1)));
      }
      return any_column(type, pool, size, random);
    };
    const plain_column left = times_of(round % 17 == 0 ? 0 : 40);
    const plain_column right = times_of(round % 19 == 0 ? 0 : 30);
    const bool keyed = round % 3 == 0;
    const bool nulls_equal = random() % 2 == 0;
    key_sides sides;
    sides.add(one_of(type_families(), random), left.plain.size(), right.plain.size(), random);
    const std::function equal = sides.equality(nulls_equal);

    asof_options<double> rule{static_cast<direction>(random() % 3), random() % 2 == 0, INFINITY};
    asof_options<distance> options{rule.direction, rule.exact};
    if (random() % 2 == 0) {
      const auto quarters = static_cast<int>(random() % 8);
      rule.tolerance = quarters / 4.0 * (are_times ? 15 : 1);
      options.tolerance = are_times ? distance(std::chrono::milliseconds(quarters * 3750))
                                    : distance(quarters / 4.0);
    }
    const auto numbers_in = [](const plain_column& times) {
      std::vector<double> numbers;
      for (const std::optional<sample>& one : times.plain) {
        numbers.push_back(one ? one->real : NAN);
      }
      return numbers;
    };
    row_list rows;
    for (const std::vector rights = numbers_in(right); const double time : numbers_in(left)) {
      const auto at = static_cast<row>(rows.size());
      rows.push_back(
          plain_asof(time, rights, rule, [&](row other) { return !keyed || equal(at, other); }));
    }
    CAPTURE(round, described({left, right}), rule.direction, rule.exact,
            rule.tolerance.value_or(-1));
    const std::vector lefts = columns_in(sides.left);
    const std::vector rights = columns_in(sides.right);
    if (keyed) {
      CHECK(asof_join(device, lefts, left.values, rights, right.values, options, nulls_equal)
                .to_vector() == rows);
      CHECK(asof_joiner(device, rights, right.values, nulls_equal)
                .probe(lefts, left.values, options)
                .to_vector() == rows);
    } else {
      CHECK(asof_join(device, left.values, right.values, options).to_vector() == rows);
      CHECK(asof_joiner(device, right.values).probe(left.values, options).to_vector() == rows);
    }
  }
}

TEST_CASE("an as-of join refuses times and tolerances that do not suit each other") {
  const context& device = test_device();
  const std::vector<std::int64_t> counts{1};
  const column numbers(device, counts);
  const column times(device, counts, data_type::instant(time_unit::second));
  const column names(device, {"a"});
  CHECK_REFUSED(type_error, asof_join(device, times, counts), "datetime64[s]", "int64");
  CHECK_REFUSED(type_error, asof_join(device, names, names), "numbers or times");
  CHECK_REFUSED(type_error, asof_join(device, times, times, {.tolerance = 1}), "a duration");
  CHECK_REFUSED(type_error,
                asof_join(device, numbers, numbers, {.tolerance = std::chrono::seconds(1)}),
                "a number");
  CHECK_REFUSED(usage_error, asof_join(device, numbers, numbers, {.tolerance = -1}), "negative");
  const column digits(device, {wide_integer{1, 0}});
  CHECK_REFUSED(usage_error, asof_join(device, numbers, digits), "18 digits");
  CHECK_REFUSED(usage_error, asof_joiner(device, names, times).probe(times), "key");
  CHECK_REFUSED(usage_error, asof_joiner(device, names, times.slice(0, 0)), "one for each");
}

}  // namespace
}  // namespace copse::test::draws

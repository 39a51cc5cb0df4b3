#include <map>
#include <numeric>
#include <set>

#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws::grouped {
namespace {

using key_list = std::vector<std::optional<std::string>>;
using reals = std::vector<long double>;

/// Each group's rows, by first appearance.
std::vector<row_list> plain_groups(const plain_key& key) {
  std::map<key_list, std::size_t> numbers;
  std::vector<row_list> groups;
  for (const row i : all_rows(key[0].plain.size())) {
    const auto [place, is_new] = numbers.emplace(keys_at(key, i), groups.size());
    groups.resize(numbers.size());
    groups[place->second].push_back(i);
  }
  return groups;
}

row_list with_values(row_list rows, const nullable_samples& values) {
  std::erase_if(rows, [&](row i) { return !values[i]; });
  return rows;
}

reals reals_at(const row_list& rows, const nullable_samples& values) {
  reals found;
  for (const row i : rows) {
    found.push_back(values[i].value_or(sample()).real);
  }
  return found;
}

long double mean_of(const reals& x) {
  return std::accumulate(x.begin(), x.end(), 0.0L) / static_cast<long double>(x.size());
}

long double comoment(const reals& x, const reals& y) {
  const long double mean_x = mean_of(x);
  const long double mean_y = mean_of(y);
  long double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    sum += (x[i] - mean_x) * (y[i] - mean_y);
  }
  return sum;
}

long double quantile_of(reals x, double q) {
  std::ranges::sort(x);
  const double place = q * static_cast<double>(x.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return x[below] + (x[std::min(below + 1, x.size() - 1)] - x[below]) * (place - std::floor(place));
}

/// A null is -1234.5.
bool are_near(const column& found, const std::vector<std::optional<long double>>& expected) {
  const long double slack = found.type() == type_id::float32 ? 1e-6L : 1e-13L;
  return std::ranges::equal(
      found.values<double>(-1234.5).to_vector(), expected, [&](double one, const auto& plain) {
        const long double wanted = plain.value_or(-1234.5);
        return std::isnan(wanted) ? std::isnan(one)
                                  : std::fabs(one - wanted) <= slack * (1 + std::fabs(wanted));
      });
}

/// Whole numbers, or quarters if the type has them.
samples tame_samples(const data_type& type, generator& random) {
  samples pool;
  for (std::size_t i = 0; i < 40; ++i) {
    pool.push_back(sample_near(type, static_cast<double>(random() % 1000) / 4 - 100));
  }
  return pool;
}

plain_key any_key(std::size_t size, generator& random) {
  plain_key key;
  for (std::size_t width = 1 + random() % 2; key.size() < width;) {
    const data_type type = one_of(one_of(type_families(), random), random);
    key.push_back(any_column(
        type,
        is_textual(type) || random() % 2 == 0 ? few_samples(type) : tame_samples(type, random),
        size, random));
  }
  return key;
}

/// Its keys are "k0" and so on. If it is `streamed`, all of it lies on the host.
table table_of(const plain_key& key, const plain_key& values, bool streamed,
               std::vector<std::string>& by) {
  std::vector<column> columns = columns_in(key);
  for (std::size_t i = 0; i < key.size(); ++i) {
    by.push_back(std::string("k").append(std::to_string(i)));
  }
  std::vector<std::string> names = by;
  for (std::size_t i = 0; i < values.size(); ++i) {
    names.emplace_back(i == 0 ? "x" : "y");
    columns.push_back(values[i].values);
  }
  if (streamed) {
    std::ranges::transform(columns, columns.begin(), detail::to_host);
  }
  return {names, columns};
}

template <class Check>
void for_many_tables(unsigned seed, const Check& check) {
  generator random(seed);
  for (int round = 0; round < 24; ++round) {
    const scoped_tuning tuned;
    const bool streamed = round % 3 == 2;
    if (streamed) {
      tuned->column_piece_bytes = 100 + random() % 400;
    }
    const std::size_t size = streamed ? 2000 : seams.at(random() % seams.size());
    check(any_key(size, random), streamed, random);
  }
}

TEST_CASE("statistics that pick or count are those of the plain groups, for every type") {
  for_many_tables(1, [](const plain_key& key, bool streamed, generator& random) {
    const data_type type = one_of(one_of(type_families(), random), random);
    samples pool = is_textual(type) ? few_samples(type) : awkward_samples(type);
    std::erase_if(pool, [](const sample& one) { return std::isnan(one.real); });
    const plain_column x = any_column(type, pool, key[0].plain.size(), random);
    CAPTURE(described(key), described({x}), streamed);
    std::vector<std::string> by;
    const table given = table_of(key, {x}, streamed, by);
    using enum statistic;
    const table found = aggregate(given, by,
                                  {{"min", "x", minimum},
                                   {"max", "x", maximum},
                                   {"first", "x", first},
                                   {"last", "x", last},
                                   {"values", "x", count},
                                   {"rows", count}});

    std::map<std::string, row_list> rows;
    const auto by_value = [&](row i) { return x.plain[i].value_or(sample()).key; };
    for (const row_list& group : plain_groups(key)) {
      const row_list own = with_values(group, x.plain);
      rows["key"].push_back(group.front());
      rows["min"].push_back(own.empty() ? npos : std::ranges::min(own, {}, by_value));
      rows["max"].push_back(own.empty() ? npos : std::ranges::max(own, {}, by_value));
      rows["first"].push_back(own.empty() ? npos : own.front());
      rows["last"].push_back(own.empty() ? npos : own.back());
      rows["values"].push_back(static_cast<row>(own.size()));
      rows["rows"].push_back(static_cast<row>(group.size()));
      const key_list each = keys_in(x.plain, own);
      rows["distinct"].push_back(static_cast<row>(std::set(each.begin(), each.end()).size()));
    }
    for (std::size_t i = 0; i < key.size(); ++i) {
      CHECK(keys_in(found[by[i]]) == keys_in(key[i].plain, rows["key"]));
    }
    for (const std::string name : {"min", "max", "first", "last"}) {
      CAPTURE(name);
      CHECK(found[name].type() == x.values.type());
      CHECK(keys_in(found[name]) == keys_in(x.plain, rows[name]));
    }
    CHECK(found["values"].values<row>().to_vector() == rows["values"]);
    CHECK(found["rows"].values<row>().to_vector() == rows["rows"]);
    CHECK(group_by(test_device(), columns_in(key)).nunique(x.values).values<row>().to_vector() ==
          rows["distinct"]);
  });
}

TEST_CASE("statistics that compute are those of the plain groups, for every type of number") {
  for_many_tables(2, [](const plain_key& key, bool streamed, generator& random) {
    plain_key values;
    while (values.size() < 2) {
      const data_type type = one_of(number_types(), random);
      values.push_back(any_column(type, tame_samples(type, random), key[0].plain.size(), random));
    }
    const double q = static_cast<double>(random() % 11) / 10;
    CAPTURE(described(key), described(values), streamed, q);
    std::vector<std::string> by;
    const table given = table_of(key, values, streamed, by);
    using enum statistic;
    const table found =
        aggregate(given, by,
                  {{"mean", "x", mean},
                   {"var", "x", var},
                   {"std", "x", std, 0},
                   {"corr", "x", corr, "y"}})
            .assign(aggregate(given, by, {{"median", "x", median}, {"q", "x", quantile, q}}));

    std::map<std::string, std::vector<std::optional<long double>>> plain;
    const auto unless = [](bool undefined, const auto& value) {
      return undefined ? std::nullopt : std::optional<long double>(value());
    };
    for (const row_list& group : plain_groups(key)) {
      const row_list own = with_values(group, values[0].plain);
      const row_list both = with_values(own, values[1].plain);
      const reals x = reals_at(own, values[0].plain);
      const auto n = static_cast<long double>(x.size());
      plain["mean"].push_back(unless(x.empty(), [&] { return mean_of(x); }));
      plain["var"].push_back(unless(n < 2, [&] { return comoment(x, x) / (n - 1); }));
      plain["std"].push_back(unless(x.empty(), [&] { return std::sqrt(comoment(x, x) / n); }));
      plain["median"].push_back(unless(x.empty(), [&] { return quantile_of(x, 0.5); }));
      plain["q"].push_back(unless(x.empty(), [&] { return quantile_of(x, q); }));
      plain["corr"].push_back(unless(both.empty(), [&] {
        const reals a = reals_at(both, values[0].plain);
        const reals b = reals_at(both, values[1].plain);
        const auto is_constant = [](const reals& one) {
          return std::ranges::min(one) == std::ranges::max(one);
        };
        return is_constant(a) || is_constant(b)
                   ? NAN
                   : comoment(a, b) / std::sqrt(comoment(a, a) * comoment(b, b));
      }));
    }
    for (const std::string name : {"mean", "var", "std", "median", "q", "corr"}) {
      CAPTURE(name);
      CHECK(are_near(found[name], plain[name]));
    }
  });
}

TEST_CASE("the head of each group is that of a plain sort") {
  for_many_tables(3, [](const plain_key& key, bool /*streamed*/, generator& random) {
    const scoped_tuning tuned;
    tuned->column_piece_bytes = 1 << 20;
    // With this, even a few rows are sifted before they are sorted.
    tuned->brief_max_rows = random() % 4 == 0 ? tuned->brief_max_rows : 0;
    plain_key by;
    for (const std::size_t width = random() % 3; by.size() < width;) {
      const data_type type = one_of(one_of(type_families(), random), random);
      by.push_back(any_column(type, is_textual(type) ? few_samples(type) : awkward_samples(type),
                              key[0].plain.size(), random));
    }
    const std::size_t k = one_of<std::size_t>({0, 1, 2, 2, 5, SIZE_MAX}, random);
    const bool descending = !by.empty() && random() % 2 == 0;
    CAPTURE(described(key), described(by), k, descending);
    row_list expected;
    for (row_list group : plain_groups(key)) {
      std::erase_if(group, [&](row i) { return has_null(keys_at(by, i)); });
      std::ranges::stable_sort(group, [&](row a, row b) {
        return descending ? keys_at(by, b) < keys_at(by, a) : keys_at(by, a) < keys_at(by, b);
      });
      group.resize(std::min(k, group.size()));
      expected.insert(expected.end(), group.begin(), group.end());
    }
    CHECK(group_by(test_device(), columns_in(key))
              .head(k, columns_in(by), descending ? order::descending : order::ascending)
              .values<row>()
              .to_vector() == expected);
  });
}

double only(const column& result) { return result.values<double>().to_vector().at(0); }

template <class T>
double statistic_of(const std::vector<T>& values, statistic wanted,
                    const std::optional<data_type>& meaning = std::nullopt) {
  return only(reduce(test_device(), column(test_device(), values, meaning), wanted));
}

TEST_CASE("a variance is exact far from zero, and at the ends of its types") {
  using doubles = std::vector<double>;
  using enum statistic;
  CHECK(statistic_of(doubles{1e9 + 4, 1e9 + 7, 1e9 + 13, 1e9 + 16}, var) == 30);
  constexpr std::int64_t far = INT64_MIN;
  CHECK(statistic_of(std::vector{far + 4, far + 7, far + 13, far + 16}, var) == 30);
  constexpr std::int64_t high = std::int64_t{1} << 62;
  CHECK(statistic_of(std::vector<wide_integer>{{high, 40}, {high, 70}, {high, 130}, {high, 160}},
                     var, data_type::decimal(38, 1)) == 30);
  CHECK(statistic_of(std::vector<std::uint64_t>{0, UINT64_MAX}, var) == 0x1p127);
  CHECK(statistic_of(doubles{0.1, 0.1, 0.1}, var) == 0);
  CHECK(statistic_of(doubles{-1e300, 0, 1e300}, std) == 1e300);
  CHECK(statistic_of(doubles{-1e300, 0, 1e300}, var) == INFINITY);
  CHECK(statistic_of(doubles{-5e-324, 0, 5e-324}, std) == 5e-324);
  CHECK(statistic_of(doubles{-5e-324, 0, 5e-324}, var) == 0);
  CHECK(std::isnan(statistic_of(doubles{1, INFINITY}, var)));
  CHECK(std::isnan(statistic_of(doubles{1}, var)));
}

TEST_CASE("a quantile lies between its neighbours, whatever they are") {
  const context& device = test_device();
  using doubles = std::vector<double>;
  using enum statistic;
  constexpr double most = std::numeric_limits<double>::max();
  CHECK(statistic_of(doubles{most, most}, median) == most);
  CHECK(statistic_of(doubles{-most, most}, median) == 0);
  CHECK(statistic_of(doubles{1, INFINITY}, median) == INFINITY);
  CHECK(statistic_of(doubles{-INFINITY, 2, INFINITY}, median) == 2);
  CHECK(std::isnan(statistic_of(doubles{1, NAN, 2}, median)));
  doubles eleven(11, 1e300);
  eleven[4] = 0;
  eleven[7] = 3;
  CHECK(only(group_by(device, row_list(11)).quantile(column(device, eleven), 0.1)) == 3);

  const data_type zoned = data_type::instant(time_unit::nanosecond, "Europe/Oslo");
  const column times(device, std::vector{INT64_MAX - 4, INT64_MAX}, zoned);
  for (const statistic wanted : {median, mean}) {
    const column middle = reduce(device, times, wanted);
    CHECK(middle.type() == zoned);
    CHECK(middle.values<std::int64_t>().to_vector() == std::vector{INT64_MAX - 2});
  }
}

TEST_CASE("tallies follow values that grow from piece to piece, among many groups") {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 200'000;
  tuned->brief_max_rows = tuned->fitted_min_queries = GENERATE(std::size_t{0}, SIZE_MAX);
  constexpr std::size_t groups = 40'000;
  row_list keys;
  std::vector<double> values;
  for (const double scale : {1.0, 0x1p20, -0x1p10}) {
    for (std::size_t i = 0; i < groups; ++i) {
      keys.push_back(static_cast<row>(i * (scale == 1 ? 1 : 7919) % groups));
      values.push_back(scale * (1 + keys.back()));
    }
  }
  std::vector<std::optional<std::int16_t>> marks(keys.size());
  for (std::size_t i = groups; i < keys.size(); ++i) {
    marks[i] = static_cast<std::int16_t>(i / groups);
  }
  const table given({{"k", column(device, keys)},
                     {"x", detail::to_host(column(device, values))},
                     {"mark", column(device, marks)}});
  using enum statistic;
  const table found = aggregate(given, {"k"},
                                {{"sum", "x", sum},
                                 {"min", "x", minimum},
                                 {"var", "x", var},
                                 {"first", "mark", first},
                                 {"marks", "mark", sum}});
  const reals scales{1, 0x1p20, -0x1p10};
  std::map<std::string, std::vector<std::optional<long double>>> plain;
  for (const row key : std::span(keys).first(groups)) {
    const long double size = 1 + key;
    plain["sum"].emplace_back(3 * mean_of(scales) * size);
    plain["first"].emplace_back(1);
    plain["marks"].emplace_back(3);
    plain["min"].emplace_back(-0x1p10L * size);
    plain["var"].emplace_back(comoment(scales, scales) / 2 * size * size);
  }
  for (const auto& [name, expected] : plain) {
    CAPTURE(name);
    CHECK(are_near(found[name], expected));
  }
}

TEST_CASE("a group's sum of floats loses nothing to the larger floats of other groups") {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->fitted_min_queries = 0;
  // At 35 bits below the largest, a double still fits whole.
  const int below = GENERATE(35, 36, 900);
  std::vector<double> values(3000, 1);
  values[7] = std::ldexp(1 + 0x1p-52, -below);
  values[8] = 0;
  CHECK(group_by(device, all_rows(values.size()))
            .sum(column(device, values))
            .values<double>()
            .to_vector() == values);
}

TEST_CASE("without a key there is one row, even for no rows") {
  const table given({{"x", column(test_device(), {1, 2, 4})}});
  using enum statistic;
  const std::vector<aggregation> wanted{{"n", count}, {"sum", "x", sum}, {"median", "x", median}};
  const table all = aggregate(given, {}, wanted);
  const table none = aggregate(given.slice(0, 0), {}, wanted);
  CHECK((are_near(all["n"], {3}) && are_near(all["sum"], {7}) && are_near(all["median"], {2})));
  CHECK((are_near(none["n"], {0}) && are_near(none["sum"], {0})));
  CHECK(are_near(none["median"], {std::nullopt}));
}

TEST_CASE("an aggregation that cannot be is refused by the name of its column") {
  const context& device = test_device();
  const table given({{"city", column(device, texts{"a", "a"})},
                     {"big", column(device, std::vector{INT64_MAX, INT64_MAX})}});
  using enum statistic;
  const auto of = [&](const aggregation& wanted) { return aggregate(given, {"city"}, {wanted}); };
  CHECK_REFUSED(name_error, of({"x", "price", sum}), "price");
  CHECK_REFUSED(name_error, aggregate(given, {"town"}, {}), "town");
  CHECK_REFUSED(usage_error, of({"city", count}), "two columns 'city'");
  CHECK_REFUSED(type_error, of({"x", "city", median}), "column 'city'", "no median of str");
  CHECK_REFUSED(type_error, of({"x", "big", corr, "city"}), "'city'", "no correlation of str");
  CHECK_REFUSED(overflow_error, of({"x", "big", sum}), "column 'big'", "overflows int64");
  CHECK_REFUSED(usage_error, of({"x", "big", quantile}), "q from 0 to 1");
  CHECK_REFUSED(usage_error, of({"x", "big", quantile, 50}), "q from 0 to 1", "50");
  CHECK_REFUSED(usage_error, of({"x", "big", var, -1}), "ddof");
  CHECK_REFUSED(usage_error, of({"x", "big", sum, 1}), "takes no argument");
  CHECK_REFUSED(usage_error, of({"x", "big", corr}), "second column");
  CHECK_REFUSED(usage_error, of({"x", sum}), "needs a column");
  CHECK_REFUSED(usage_error, group_by(device, given["city"]).sum(column(device, {1})), "2 rows");
  CHECK_REFUSED(usage_error, group_by(device, given["city"]).head(1, column(device, {1})),
                "2 keys");
}

}  // namespace
}  // namespace copse::test::draws::grouped

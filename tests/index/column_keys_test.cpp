#include <map>

#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "index/interval_index/interval_types.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

using plain_row = std::vector<std::optional<std::string>>;

/// `answer(keys)` for each row of the key, or `of_null`.
row_list answers_for(const plain_key& key, row of_null,
                     const std::function<row(const plain_row&, row)>& answer) {
  row_list answers = all_rows(key[0].plain.size());
  for (row& at : answers) {
    const plain_row keys = keys_at(key, at);
    at = has_null(keys) ? of_null : answer(keys, at);
  }
  return answers;
}

/// The entries of an index, by key and then in the order in which they came.
struct plain_entries {
  explicit plain_entries(const plain_key& key, bool distinct = false) {
    for (const row at : all_rows(key[0].plain.size())) {
      const plain_row own = keys_at(key, at);
      const row place = upper(own);
      if (!has_null(own) && (!distinct || lower(own) == place)) {
        keys.insert(keys.begin() + place, own);
        rows.insert(rows.begin() + place, at);
      }
    }
  }

  [[nodiscard]] row lower(const plain_row& key) const {
    return static_cast<row>(std::lower_bound(keys.begin(), keys.end(), key) - keys.begin());
  }
  [[nodiscard]] row upper(const plain_row& key) const {
    return static_cast<row>(std::upper_bound(keys.begin(), keys.end(), key) - keys.begin());
  }
  [[nodiscard]] row at(row rank) const { return rank < rows.size() ? rows[rank] : npos; }

  [[nodiscard]] row_list answers(const plain_key& asked, detail::query kind) const {
    using enum detail::query;
    return answers_for(asked, kind == count || kind == contains ? 0 : npos,
                       [&](const plain_row& key, row) {
                         const row low = lower(key);
                         const row high = upper(key);
                         // In the order of `query`.
                         return std::array{low == high ? npos : at(low),
                                           row{low != high},
                                           at(high - 1),
                                           at(low),
                                           low,
                                           high,
                                           high - low}
                             .at(static_cast<std::size_t>(kind));
                       });
  }

  [[nodiscard]] matches between(const plain_key& lows, const plain_key& highs) const {
    matches found{{0}, {}};
    for (const row query : all_rows(lows[0].plain.size())) {
      const plain_row low = keys_at(lows, query);
      const plain_row high = keys_at(highs, query);
      for (row rank = lower(low); rank < upper(high) && !has_null(low) && !has_null(high); ++rank) {
        found.rows.push_back(rows[rank]);
      }
      found.offsets.push_back(found.rows.size());
    }
    return found;
  }

  std::vector<plain_row> keys;
  row_list rows;
};

matches on_host(const array_matches& found) {
  return {found.offsets.to_vector(), found.rows.to_vector()};
}

row_list lengths_in(const matches& found) {
  row_list lengths;
  for (std::size_t i = 1; i < found.offsets.size(); ++i) {
    lengths.push_back(static_cast<row>(found.offsets[i] - found.offsets[i - 1]));
  }
  return lengths;
}

/// `size` rows of any type that compares with numbers, for each of `width` columns.
plain_key any_numbers(std::size_t width, std::size_t size, generator& random) {
  plain_key key;
  while (key.size() < width) {
    const data_type type = one_of(number_types(), random);
    // Only one number may be wider than half of a pair.
    if (width == 1 || type.precision() <= 18) {
      key.push_back(any_column(type, few_samples(type), size, random));
    }
  }
  return key;
}

TEST_CASE("numbers and times of any two types compare by their exact values") {
  using enum detail::query;
  const context& device = test_device();
  for (const std::vector<data_type>& family : {number_types(), instant_types()}) {
    plain_key columns;
    for (const data_type& type : family) {
      columns.push_back(whole_column(type, awkward_samples(type)));
    }
    for (const plain_column& keys : columns) {
      const plain_entries plain({keys});
      const detail::key_types types({&keys.values, 1}, "index");
      const detail::any_index index =
          types.build(detail::sorted_index_descriptor, {&keys.values, 1}, {});
      // Interval i runs from key i up to the greatest key.
      const detail::interval_types open(types, true);
      const std::vector bounds{keys.values,
                               take(keys.values, row_list(keys.plain.size(), plain.rows.back()))};
      const detail::any_index intervals = open.build(bounds);
      const std::optional<asof_joiner> times = keys.values.type().precision() <= 18
                                                   ? std::optional(asof_joiner(device, keys.values))
                                                   : std::nullopt;
      for (const plain_column& asked : columns) {
        CAPTURE(described({keys, asked}));
        for (const detail::query kind : {find, lower_bound, upper_bound}) {
          CAPTURE(kind);
          CHECK(types.answer(index, kind, {&asked.values, 1}, detail::destination::device)
                    .values<row>()
                    .to_vector() == plain.answers({asked}, kind));
        }
        const auto lowest = std::ranges::min_element(
            asked.plain, {}, [](const auto& one) -> const std::string& { return one.value().key; });
        const plain_row least{lowest->value().key};
        const std::vector up_to{
            column_with(asked.values.type(), nullable_samples(asked.plain.size(), *lowest)),
            asked.values};
        CHECK(open.count_overlaps(intervals, up_to, detail::destination::device)
                  .values<row>()
                  .to_vector() == answers_for({asked}, 0, [&](const plain_row& end, row) {
                return least < end && least < plain.keys.back()
                           ? plain.lower(std::min(end, plain.keys.back()))
                           : 0;
              }));
        if (times) {
          const plain_row nan{float_sample(NAN).key};
          CHECK(times->probe(asked.values, {direction::forward, false}).to_vector() ==
                answers_for({asked}, npos, [&](const plain_row& time, row) {
                  return plain.upper(time) < plain.lower(nan) ? plain.at(plain.upper(time)) : npos;
                }));
        }
      }
    }
  }
}

template <class Index>
void check_queries(const Index& index, const plain_entries& plain, const plain_key& lows,
                   const plain_key& highs) {
  using enum detail::query;
  CAPTURE(described(lows), described(highs));
  const std::vector asked = columns_in(lows);
  CHECK(index.size() == plain.rows.size());
  CHECK(index.find(asked).to_vector() == plain.answers(lows, find));
  CHECK(std::ranges::equal(index.contains(asked).to_vector(), plain.answers(lows, contains)));
  if constexpr (requires { index.floor(asked); }) {
    CHECK(index.floor(asked).to_vector() == plain.answers(lows, floor));
    CHECK(index.ceiling(asked).to_vector() == plain.answers(lows, ceiling));
    const matches found = plain.between(lows, highs);
    CHECK((on_host(index.range(asked, columns_in(highs))) == found));
    CHECK(index.count_range(asked, columns_in(highs)).to_vector() == lengths_in(found));
  }
  if constexpr (requires { index.count(asked); }) {
    CHECK(index.lower_bound(asked).to_vector() == plain.answers(lows, lower_bound));
    CHECK(index.upper_bound(asked).to_vector() == plain.answers(lows, upper_bound));
    CHECK(index.count(asked).to_vector() == plain.answers(lows, count));
    CHECK((on_host(index.find_all(asked)) == plain.between(lows, lows)));
  }
}

using mixed_pair = pair<std::int32_t, double>;

TEMPLATE_TEST_CASE("an index of columns leaves out nulls, and answers columns of any numbers", "",
                   sorted_index<std::int64_t>, sorted_index<mixed_pair>, hash_table<double>,
                   btree<std::int64_t>, bst<double>) {
  constexpr std::size_t width = detail::is_pair<typename TestType::key_type> ? 2 : 1;
  generator random(49);
  const scoped_tuning tuned;
  for (const std::size_t size : {0U, 1U, 40U, 40U, 40U, 40U, 40U, 40U}) {
    tuned->column_piece_bytes = random() % 3 == 0 ? 600 : 1 << 20;
    plain_key keys;
    while (keys.size() < width) {
      const data_type type = one_of<data_type>({type_id::int8, type_id::int32}, random);
      keys.push_back(any_column(type, few_samples(type), size, random));
    }
    const TestType index(test_device(), columns_in(keys));
    const plain_entries plain(
        keys, !requires { index.count(keys[0].values); });
    for (const std::size_t asked : {size == 1 ? 0U : 50U, 50U}) {
      check_queries(index, plain, any_numbers(width, asked, random),
                    any_numbers(width, asked, random));
    }
  }
}

TEMPLATE_TEST_CASE("edits by columns skip nulls, and never narrow a key", "",
                   hash_table<std::int64_t>, btree<std::int64_t>, bst<std::int64_t>) {
  const context& device = test_device();
  using keys = std::vector<std::int64_t>;
  const column given(device, std::vector<std::optional<double>>{3, std::nullopt, -1, 3});
  TestType index(device, given, column(device, {10, 11, 12, 13}));
  CHECK(index.entries().rows == row_list{12, 10});
  CHECK(index.insert(column(device, {true}), {20}) == 1);
  CHECK(index.insert(keys{1, 2}, column(device, {30, 31})) == 1);
  CHECK(index.insert_or_assign(given, array<row>(device, {40, 41, 42, 43})) == 0);
  CHECK_REFUSED(usage_error, index.insert(column(device, {7.0, 0.5}), {1, 2}), "int64", "float64");
  CHECK_REFUSED(usage_error, index.insert(column(device, {7}), column(device, {-1})), "rows");
  CHECK_REFUSED(usage_error, index.insert(column(device, {7}), {1, 2}), "one for each");
  CHECK(index.erase(column(device, std::vector<std::optional<float>>{2, 1.5, std::nullopt})) == 1);
  CHECK(index.entries().keys == keys{-1, 1, 3});
  CHECK(index.entries().rows == row_list{42, 20, 43});
}

TEST_CASE("an index takes its rows and its options with columns") {
  const context& device = test_device();
  const column keys(device, {5, 3});
  const column rows(device, {8, 9});
  const column asked(device, {3.0, 4.0});
  CHECK(sorted_index<std::int64_t>(device, keys, {.compact = true}).find(asked).to_vector() ==
        row_list{1, npos});
  CHECK(sorted_index<std::int64_t>(device, keys, rows, {.compact = true}).find(3) == 9);
  const std::vector<mixed_pair> pairs{{3, 8.0}, {5, 8.0}};
  CHECK(sorted_index<mixed_pair>(device, pairs, rows).find(std::tie(keys, rows)).to_vector() ==
        row_list{9, npos});
  const map<std::int64_t, float> prices(device, {3}, {1.5F});
  CHECK(prices.find(asked, 0).to_vector() == std::vector{1.5F, 0.F});
}

TEST_CASE("a container refuses columns that do not suit its keys") {
  const context& device = test_device();
  const column numbers(device, {1, 2});
  const column times(device, std::vector<std::int64_t>{1, 2}, data_type::date());
  const sorted_index<std::int64_t> index(device, numbers);
  CHECK_REFUSED(type_error, index.find(times), "datetime64[D]", "int64");
  CHECK_REFUSED(type_error, btree<std::int64_t>(device, times), "datetime64[D]", "int64");
  CHECK_REFUSED(type_error, dictionary<std::int64_t>(device).insert(times), "datetime64[D]");
  CHECK_REFUSED(type_error, index.floor(column(device, {"1"})), "str");
  CHECK_REFUSED(usage_error, sorted_index<row>(device, column(device, {-1})), "uint32", "int32");
  CHECK_REFUSED(usage_error, index.find(std::tie(numbers, numbers)), "2 columns", "has 1");
  CHECK_REFUSED(usage_error, sorted_index<mixed_pair>(device, numbers), "1 column,", "has 2");
  CHECK_REFUSED(usage_error, index.range(numbers, numbers.slice(0, 1)), "length");
  CHECK_REFUSED(usage_error, index.find(column(context(device.device()), {1})), "context");
  const column reversed = column::from_codes(column(device, {0, 1}), column(device, {9, 1}), true);
  CHECK_REFUSED(type_error, sorted_index<std::int64_t>(device, reversed), "ordered");
  CHECK_REFUSED(type_error, interval_index<std::int64_t>(device, reversed, reversed), "ordered");
  const column gaps(device, std::vector<std::optional<int>>{5, std::nullopt});
  CHECK_REFUSED(usage_error, interval_index<std::int64_t>(device, numbers, gaps), "null");
}

TEST_CASE("intervals meet columns of any numbers, also between two of their keys") {
  const context& device = test_device();
  generator random(50);
  const bool half_open = GENERATE(false, true);
  std::vector<int> lows;
  std::vector<int> highs;
  while (lows.size() < 30) {
    lows.push_back(static_cast<int>(random() % 12) - 4);
    highs.push_back(lows.back() + static_cast<int>(random() % 4));
  }
  row_list by_low = all_rows(lows.size());
  std::ranges::stable_sort(by_low, {}, [&](row at) { return lows[at]; });
  const interval_index<std::int64_t> index =
      interval_index<std::int64_t>(device, column(device, lows), highs, {half_open}).clone();
  const auto bounds = [&] {
    const data_type type = one_of(number_types(), random);
    samples pool{sample_near(type, 1e30), sample_near(type, -1e30)};
    while (pool.size() < 30) {
      pool.push_back(sample_near(type, static_cast<double>(random() % 40) / 4 - 2));
    }
    return any_column(type, pool, 60, random);
  };
  for (int round = 0; round < 25; ++round) {
    const plain_column from = bounds();
    const plain_column to = bounds();
    CAPTURE(half_open, described({from, to}));
    const auto precedes = [&](const std::string& low, const std::string& high) {
      return half_open ? low < high : low <= high;
    };
    const auto key = [](int end) { return key_of_digits(std::to_string(end)); };
    matches found{{0}, {}};
    row_list innermost;
    for (std::size_t i = 0; i < from.plain.size(); ++i) {
      const std::optional<sample>& low = from.plain[i];
      const std::optional<sample>& high = to.plain[i];
      row& best = innermost.emplace_back(npos);
      for (const row at : by_low) {
        if (low && high &&
            precedes(std::max(low->key, key(lows[at])), std::min(high->key, key(highs[at])))) {
          found.rows.push_back(at);
        }
        if (low && key(lows[at]) <= low->key && precedes(low->key, key(highs[at])) &&
            (best == npos || lows[at] > lows[best] || highs[at] < highs[best])) {
          best = at;
        }
      }
      found.offsets.push_back(found.rows.size());
    }
    CHECK((on_host(index.overlaps(from.values, to.values)) == found));
    CHECK(index.count_overlaps(from.values, to.values).to_vector() == lengths_in(found));
    CHECK(index.innermost(from.values).to_vector() == innermost);
  }
}

TEST_CASE("a dictionary numbers columns by first appearance, and gives a null no code") {
  generator random(51);
  dictionary<std::string, double> seen(test_device());
  std::map<plain_row, row> codes;
  const auto names = [&](std::size_t size) {
    const data_type type =
        one_of<data_type>({type_id::string, type_id::bytes, data_type::fixed_bytes(3)}, random);
    return any_column(type, few_samples(type), size, random);
  };
  for (const std::size_t size : {0U, 1U, 9U, 9U, 9U, 9U, 30U, 30U, 30U, 30U}) {
    const data_type type = one_of<data_type>({type_id::int16, type_id::float32}, random);
    const plain_key added{names(size), any_column(type, few_samples(type), size, random)};
    const plain_key asked{names(40), any_numbers(1, 40, random)[0]};
    CAPTURE(described(added), described(asked));
    CHECK(seen.insert(added[0].values, added[1].values).to_vector() ==
          answers_for(added, npos, [&](const plain_row& key, row) {
            return codes.emplace(key, codes.size()).first->second;
          }));
    CHECK(seen.find(columns_in(asked)).to_vector() ==
          answers_for(asked, npos, [&](const plain_row& key, row) {
            return codes.contains(key) ? codes[key] : npos;
          }));
  }
  const column odd(test_device(), {(std::int64_t{1} << 53) + 1});
  CHECK_REFUSED(usage_error, seen.insert(texts{"new"}, odd), "float64", "int64");
  CHECK_REFUSED(usage_error, seen.find(odd), "1 column,", "has 2");
  CHECK(seen.size() == codes.size());
}

}  // namespace
}  // namespace copse::test::draws

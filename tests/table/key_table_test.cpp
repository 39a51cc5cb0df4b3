#include "table/key_table.hpp"

#include <map>

#include "column/moves.hpp"
#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "harness/scoped_layer_tuning.hpp"
#include "table/join.hpp"
#include "table/key_tuning.hpp"
#include "table/plain_joins.hpp"

namespace copse::test::draws {
namespace {

using detail::key_table;
using detail::null_keys;

row_list listed(const detail::shared_column& rows) {
  row_list each(rows.size);
  detail::download(test_device(), rows, reinterpret_cast<std::byte*>(each.data()));
  return each;
}

/// Compares a table of the `key`, and its search for those `asked`, with a map of the plain values.
void check_numbering(const plain_key& key, const plain_key& asked, null_keys nulls) {
  std::map<std::vector<std::optional<std::string>>, row> known;
  row_list codes;
  row_list firsts;
  for (const row at : all_rows(key[0].plain.size())) {
    const auto keys = keys_at(key, at);
    if (has_null(keys) && nulls == null_keys::skipped) {
      codes.push_back(npos);
      continue;
    }
    const auto [place, is_new] = known.emplace(keys, known.size());
    codes.push_back(place->second);
    firsts.insert(firsts.end(), is_new ? 1 : 0, at);
  }
  row_list found = all_rows(asked[0].plain.size());
  for (row& at : found) {
    const auto place = known.find(keys_at(asked, at));
    at = place == known.end() ? npos : place->second;
  }

  CAPTURE(described(key), described(asked), nulls);
  const scoped_tuning tuned;
  for (const bool searched : {false, true}) {
    // On a GPU, long keys have kernels of their own.
    tuned->brief_max_rows = searched == (firsts.size() % 2 == 0) ? 0 : SIZE_MAX;
    const key_table table(columns_in(key), nulls,
                          {.codes = true, .firsts = true, .searched = searched});
    CHECK(table.size() == firsts.size());
    CHECK((listed(table.codes()) == codes));
    CHECK((listed(table.firsts()) == firsts));
    CHECK((!searched || listed(table.find(columns_in(asked))) == found));
  }
}

/// The values of a key's column, and more that lie around and between them.
struct value_pools {
  data_type type;
  samples held;
  samples asked;
};

/// Their distance from the least takes just that many bits.
value_pools integer_pools(const data_type& type, unsigned bits, generator& random) {
  const counting counts(type);
  const auto span = (decltype(counts.least){1} << bits) - 1;
  const auto least = one_of(std::vector{counts.least, counts.most - span,
                                        std::clamp(-span / 2, counts.least, counts.most - span)},
                            random);
  value_pools pools{type, {counts.at(least), counts.at(least + span)}, {}};
  for (int i = 0; i < 5; ++i) {
    pools.held.push_back(counts.at(least + random() % (span + 1)));
  }
  pools.asked = pools.held;
  for (const auto near : {least - 1, least + 1, least + span + 1, least + 2 * (span + 1)}) {
    pools.asked.push_back(counts.at(std::clamp(near, counts.least, counts.most)));
  }
  return pools;
}

sample bytes_sample(const std::string& bytes) {
  sample one;
  one.key = bytes;
  return one;
}

/// They differ from one model in a few places, and perhaps in length.
value_pools string_pools(std::size_t length, generator& random) {
  const auto changed = [&](std::string text) {
    if (!text.empty()) {
      char& byte = text[random() % text.size()];
      byte = static_cast<char>(byte ^ 1 << random() % 8);
    }
    return text;
  };
  std::string text(length, 'a');
  const bool is_ragged = random() % 2 == 0;
  const std::size_t changes = random() % 2 == 0 ? 1 : 40;
  value_pools pools{type_id::bytes, {bytes_sample(text)}, {}};
  for (int i = 0; i < 5; ++i) {
    for (std::size_t change = 0; change < changes; ++change) {
      text = changed(text);
    }
    pools.held.push_back(
        bytes_sample(text.substr(0, is_ragged ? random() % (length + 1) : length)));
  }
  for (const sample& one : pools.held) {
    for (const std::string& near : {one.key, one.key, one.key, changed(one.key), one.key + '\0',
                                    one.key + std::string(16, 'a')}) {
      pools.asked.push_back(bytes_sample(near));
    }
  }
  return pools;
}

void check_pools(const std::vector<value_pools>& pools, std::size_t size, generator& random) {
  const bool has_nulls = random() % 2 == 0;
  plain_key key;
  plain_key asked;
  for (const value_pools& one : pools) {
    key.push_back(any_column(one.type, one.held, size, random, has_nulls));
    asked.push_back(any_column(one.type, one.asked, size, random));
  }
  check_numbering(key, asked, random() % 2 == 0 ? null_keys::equal : null_keys::skipped);
}

TEST_CASE("keys of any types are numbered by first appearance, whether they are few or not") {
  const scoped_layer_tuning<detail::key_tuning> tuned;
  generator random(230);
  const auto families = type_families();
  const launch_count few("number_few");
  for (std::size_t round = 0; round < 40; ++round) {
    tuned->most_few_rows = round % 2 == 0 ? 0 : 4096;
    plain_key key;
    plain_key asked;
    const std::size_t size = one_of(std::vector<std::size_t>{0, 1, 63, 300}, random);
    for (std::size_t width = 1 + random() % 3; width != 0; --width) {
      const std::vector<data_type>& family = one_of(families, random);
      for (plain_key* side : {&key, &asked}) {
        const data_type type = one_of(family, random);
        side->push_back(any_column(type, few_samples(type), size, random));
      }
    }
    CAPTURE(round);
    check_numbering(key, asked, round % 4 < 2 ? null_keys::equal : null_keys::skipped);
  }
  CHECK(few() > 10);
}

TEST_CASE("integers keep apart at each width of word, and meet none outside their bounds") {
  const scoped_layer_tuning<detail::key_tuning> tuned;
  tuned->most_few_rows = 0;
  generator random(231);
  const launch_count direct("enter_words");
  const launch_count hashed("claim_slots");
  const std::vector<std::vector<unsigned>> widths{
      {0},      {1},      {7},         {16},        {17},
      {31},     {32},     {64},        {3, 5},      {0, 32},
      {15, 16}, {16, 16}, {31, 32},    {31, 33},    {32, 33},
      {63, 64}, {64, 64}, {5, 64, 59}, {64, 64, 1}, {64, 40, 40, 64, 24}};
  for (const std::vector<unsigned>& bits : widths) {
    for (int round = 0; round < 3; ++round) {
      std::vector<value_pools> pools;
      for (const unsigned one : bits) {
        std::vector<data_type> types{type_id::int64, type_id::uint64, data_type::decimal(30, 0)};
        if (one <= 32) {
          types.insert(types.end(), {type_id::int32, type_id::uint32});
        }
        pools.push_back(integer_pools(one_of(types, random), one, random));
      }
      CAPTURE(bits, round);
      check_pools(pools, 200, random);
    }
  }
  CHECK(direct() > 10);
  CHECK(hashed() > 10);
}

TEST_CASE("strings of each length keep apart as words, and meet none that nearly equal them") {
  const scoped_layer_tuning<detail::key_tuning> tuned;
  tuned->most_few_rows = 0;
  generator random(232);
  const launch_count packed("pack_strings");
  for (std::size_t length = 0; length <= 17; ++length) {
    CAPTURE(length);
    check_pools({string_pools(length, random)}, 150, random);
    check_pools({string_pools(length, random), string_pools(random() % 18, random)}, 150, random);
  }
  CHECK(packed() > 30);
}

TEST_CASE("keys that first appear late get the next codes, after an advance and in pieces") {
  const scoped_layer_tuning<detail::key_tuning> tuned;
  tuned->most_few_rows = 0;
  tuned->least_long_rows = 64;
  const scoped_tuning pieces;
  pieces.search().group_min_index_bytes = 60'000;
  pieces.search().group_queries = true;
  generator random(233);
  constexpr std::size_t size = 17'000;
  const counting counts(type_id::int32);
  const std::vector<std::function<std::size_t(std::size_t)>> shapes{
      [&](std::size_t) { return random() % 2; },
      [&](std::size_t) { return random() % 50 * 2; },
      [&](std::size_t i) { return i / 1500 * 4 + random() % 4; },
      [](std::size_t i) { return i / 4 * 7; },
      [](std::size_t i) { return i * 7919 % size; },
      [](std::size_t i) { return i % 16'000 * 7919 % size; },
      [](std::size_t i) { return std::min(i, size - 2); },
      [](std::size_t i) { return i + 1 == size ? 1U : 0U; }};
  const std::size_t whole = pieces->column_piece_bytes;
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    nullable_samples values(size);
    for (std::size_t i = 0; i < size; ++i) {
      values[i] = counts.at(static_cast<std::int64_t>(shapes[shape](i)) - 3);
    }
    values[size / 2] = shape % 3 == 1 ? std::nullopt : values[size / 2];
    const plain_key key{{detail::to_host(column_with(type_id::int32, values)), values}};
    for (const std::size_t piece_bytes : {whole, size}) {
      CAPTURE(shape, piece_bytes);
      pieces->column_piece_bytes = piece_bytes;
      check_numbering(key, key, null_keys::skipped);
    }
  }
}

TEST_CASE("a value that lies outside guessed bounds is numbered all the same, wherever it is") {
  const scoped_layer_tuning<detail::key_tuning> tuned;
  tuned->most_few_rows = 0;
  tuned->least_long_rows = 64;
  generator random(237);
  const counting counts(type_id::int64);
  const launch_count surveys("bound_strings");
  const std::vector<std::optional<sample>> odd_numbers{counts.at(-1), counts.at(INT64_MAX),
                                                       std::nullopt};
  const std::vector<std::optional<sample>> odd_strings{bytes_sample("aq"), bytes_sample("a"),
                                                       bytes_sample(std::string(16, 'a'))};
  constexpr std::size_t size = 4000;
  constexpr std::size_t rounds = 12;
  for (std::size_t round = 0; round < rounds; ++round) {
    nullable_samples numbers(size);
    nullable_samples names(size);
    std::ranges::generate(numbers, [&] { return counts.at(random() % 5); });
    std::ranges::generate(names, [&] { return bytes_sample(random() % 2 == 0 ? "ab" : "ac"); });
    (round % 2 == 0 ? numbers : names)[random() % size] =
        (round % 2 == 0 ? odd_numbers : odd_strings)[round % 3];
    const plain_key key{{column_with(type_id::int64, numbers), numbers},
                        {column_with(type_id::bytes, names), names}};
    CAPTURE(round);
    check_numbering(key, key, round % 4 < 2 ? null_keys::equal : null_keys::skipped);
  }
  // Each round makes two tables, of which some have read their columns again.
  CHECK(surveys() > 2 * rounds);
}

TEST_CASE("a join whose right keys pass the cache finds them in a hash table, distinct or not") {
  const scoped_layer_tuning<detail::key_tuning> tuned;
  tuned->most_few_rows = 0;
  const scoped_tuning small;
  small.search().cache_bytes = 100;
  const launch_count entered("claim_slots");
  for (const bool repeats : {false, true}) {
    const auto key_of = [](std::size_t i) { return static_cast<std::int64_t>(i) << 40; };
    std::vector<std::optional<std::int64_t>> right(50);
    std::vector<std::optional<std::int64_t>> left(200);
    for (std::size_t i = 1; i < left.size(); ++i) {
      left[i] = key_of(i % 60);
      right[i % 50] = i % 10 == 0 ? std::nullopt : std::optional(key_of(i % 50));
    }
    right.back() = repeats ? right[1] : right.back();
    const detail::joined_rows pairs = detail::join_columns(std::array{column(test_device(), left)},
                                                           std::array{column(test_device(), right)},
                                                           how::outer, null_keys::skipped);
    CHECK(row_pairs{listed(pairs.left), listed(pairs.right)} ==
          nested_loops(left.size(), right.size(), how::outer,
                       [&](row a, row b) { return left[a] && left[a] == right[b]; }));
    CHECK((entered() != 0) == repeats);
  }
}

TEST_CASE("a join with distinct right keys lists the partners in every tile of a long side") {
  generator random(234);
  std::vector<std::optional<int>> right(100);
  for (std::size_t i = 0; i < right.size(); ++i) {
    right[i] = static_cast<int>(i);
  }
  for (const std::size_t size : {1023U, 4096U, 4097U, 50'003U}) {
    right[3] = size % 2 == 0 ? std::optional(3) : std::nullopt;
    std::vector<int> left(size);
    row_pairs expected;
    for (const row at : all_rows(size)) {
      // Stretches with no partners, with some, and with all.
      left[at] = static_cast<int>(random() % 100 + random() % 100 * (at / 5000 % 3) +
                                  (at / 5000 % 3 == 2 ? 100 : 0));
      if (left[at] < 100 && right[static_cast<std::size_t>(left[at])]) {
        expected.left.push_back(at);
        expected.right.push_back(static_cast<row>(left[at]));
      }
    }
    const detail::joined_rows pairs = detail::join_columns(std::array{column(test_device(), left)},
                                                           std::array{column(test_device(), right)},
                                                           how::inner, null_keys::skipped);
    CHECK((row_pairs{listed(pairs.left), listed(pairs.right)} == expected));

    const detail::joined_rows wide = detail::join_columns(
        std::array{column(test_device(), left)}, std::array{column(test_device(), right)},
        how::inner, null_keys::skipped, [](std::size_t count) {
          return detail::buffer(test_device(), sizeof(std::int64_t), count);
        });
    for (const auto& [rows, wanted] :
         {std::pair{wide.left, expected.left}, {wide.right, expected.right}}) {
      CHECK(std::ranges::equal(detail::make_column(test_device(), type_id::int64, {rows})
                                   .values<std::int64_t>()
                                   .to_vector(),
                               wanted));
    }
  }
}

}  // namespace
}  // namespace copse::test::draws

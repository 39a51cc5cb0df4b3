#include <future>
#include <map>
#include <numeric>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "index/dictionary/tuning.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

/// A dictionary in lock step with a `std::map`.
template <class... Ks>
class twin_dictionaries {
 public:
  void step(std::size_t count, std::size_t kinds, generator& random) {
    // The same seed each time, so that later batches meet earlier keys.
    generator pools(13);
    std::tuple<std::vector<Ks>...> batch{drawn<Ks>(count, kinds, pools, random)...};
    std::apply([&](auto&... columns) { insert_and_find(random() % 2 == 0, columns...); }, batch);
  }

  void check_keys() const {
    tested_.verify();
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      const std::tuple columns{tested_.template keys<I>().to_vector()...};
      REQUIRE(std::get<0>(columns).size() == plain_.size());
      row code = 0;
      while (code < plain_.size() && plain_.at(key_at(code, std::get<I>(columns)...)) == code) {
        ++code;
      }
      CHECK(code == plain_.size());
    }
    (std::index_sequence_for<Ks...>{});
  }

  void take_clone() { tested_ = tested_.clone(); }

 private:
  template <class K>
  static std::vector<K> drawn(std::size_t count, std::size_t kinds, generator& pools,
                              generator& random) {
    generator own(pools());
    std::vector<K> pool(kinds);
    std::ranges::generate(pool, [&] { return any<K>(own); });
    std::vector<K> values(count);
    std::ranges::generate(values, [&] { return pool[random() % kinds]; });
    return values;
  }

  void insert_and_find(bool on_device, const std::vector<Ks>&... columns) {
    const std::size_t count = std::min({columns.size()...});
    const std::size_t before = plain_.size();
    row_list codes;
    row_list found;
    for (std::size_t i = 0; i < count; ++i) {
      codes.push_back(plain_.try_emplace(key_at(i, columns...), plain_.size()).first->second);
      found.push_back(codes.back() < before ? codes.back() : npos);
    }
    if (on_device) {
      CHECK((tested_.find(uploaded(columns)...).to_vector() == found));
      CHECK((tested_.insert(uploaded(columns)...).to_vector() == codes));
    } else {
      CHECK((tested_.find(std::tie(columns...)) == found));
      CHECK((tested_.insert(std::tie(columns...)) == codes));
    }
    CHECK(tested_.size() == plain_.size());
  }

  dictionary<Ks...> tested_{test_device()};
  std::map<std::tuple<decltype(comparable(Ks{}))...>, row> plain_;
};

using padded_pair = pair<std::int32_t, double>;
using one_float = twin_dictionaries<float>;
using one_integer = twin_dictionaries<std::int64_t>;
using one_pair = twin_dictionaries<padded_pair>;
using one_text = twin_dictionaries<std::string>;
using two_narrow = twin_dictionaries<std::int32_t, float>;
using wide_numbers = twin_dictionaries<padded_pair, std::uint64_t>;
using text_and_year = twin_dictionaries<std::string, std::int32_t>;
using three_texts = twin_dictionaries<double, std::string, std::string, std::string>;

TEMPLATE_TEST_CASE("a dictionary numbers keys by first appearance", "", one_float, one_integer,
                   one_pair, one_text, two_narrow, wide_numbers, text_and_year, three_texts) {
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 100'000;
  generator random(14);
  TestType both;
  both.check_keys();
  for (const std::size_t count : seams) {
    CAPTURE(count);
    both.step(count, count / (1 + random() % 20) + 1, random);
  }
  both.check_keys();
  both.take_clone();
  both.step(9000, 6000, random);
  both.step(700, 9000, random);
  both.check_keys();
}

row_list counted(std::size_t count, row first = 0) {
  row_list made(count);
  std::iota(made.begin(), made.end(), first);
  return made;
}

TEST_CASE("strings that nearly collide, and columns that run together, are distinct") {
  dictionary<std::string> words(test_device());
  CHECK(words.insert(near_twins()) == counted(near_twins().size()));
  CHECK(words.find({"a", "b"}) == row_list{2, npos});
  dictionary<std::string, std::string> names(test_device());
  CHECK(names.insert({"ab", "a", "", "abc"}, {"c", "bc", "abc", ""}) == counted(4));
  dictionary<std::int32_t, std::int32_t> points(test_device());
  CHECK(points.insert({1, 2}, {2, 1}) == counted(2));
}

TEST_CASE("no key value is reserved in a dictionary, and floats are equal as keys are") {
  dictionary<std::uint32_t> numbers(test_device());
  CHECK(numbers.find({0, npos - 1, npos}) == row_list(3, npos));
  CHECK(numbers.insert({0, npos - 1, npos}) == counted(3));
  dictionary<double> reals(test_device());
  CHECK(reals.insert({-0.0, std::nan("1"), 0.0, -std::nan("2")}) == row_list{0, 1, 0, 1});
}

TEST_CASE("a key may have 16 columns, mixed from the host and the device") {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    dictionary<std::string, decltype(I)...> widest(test_device());
    const auto column = [](std::size_t number) {
      return std::vector<std::size_t>{1, number == 14 ? 2U : 1U, 1};
    };
    CHECK(widest.insert(texts(3, "a"), uploaded(column(I))...) == row_list{0, 1, 0});
    CHECK(widest.template keys<15>().to_vector() == std::vector<std::size_t>{1, 2});
  }
  (std::make_index_sequence<15>{});
}

TEST_CASE("a giant among small strings is a key like any other") {
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 1000;
  const std::string giant(3 << 20, 'g');
  const texts values{"a", giant, "b", giant + "!", giant, "a"};
  dictionary<std::string, row> seen(test_device());
  CHECK(seen.insert(values, row_list(6)) == row_list{0, 1, 2, 3, 1, 0});
  CHECK((seen.keys().to_vector() == texts(values.begin(), values.begin() + 4)));
}

TEST_CASE("strings on the device go through in pieces, whose packed copies fit it") {
  strict::pose tight = strict::current_pose();
  tight.memory = std::size_t{64} << 20;
  tight.max_allocation = std::size_t{4} << 20;
  const std::size_t number = test_device().device().number;
  const strict::scoped_pose posed(tight);
  const context device(devices().at(number));
  const strings many(device, texts(10'000, std::string(300, 'x')));
  dictionary<std::string, std::string> seen(device);
  CHECK((seen.insert(many, many).to_vector() == row_list(10'000, 0)));
}

TEST_CASE("batches of known keys do not hash the stored ones again") {
  dictionary<std::string> seen(test_device());
  seen.insert({"a", "b"});
  const texts batch(5000, "a");
  seen.insert(batch);
  const launch_count sketches("sketch");
  seen.insert(batch);
  CHECK(sketches() == 1);
}

TEST_CASE("a dictionary takes its keys and at most 24 bytes for each, however they came") {
  const std::size_t batch = GENERATE(1500U, 70'000U);
  dictionary<std::uint64_t> numbers(test_device());
  dictionary<std::string> words(test_device());
  for (std::size_t size = batch; size <= 70'000; size += batch) {
    std::vector<std::uint64_t> keys(3 * batch);
    texts names;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = size - 1 - i % batch;
      names.push_back(std::to_string(1'000'000'000 + keys[i]));
    }
    numbers.insert(keys);
    words.insert(names);
    REQUIRE(words.size() == size);
    CHECK(numbers.bytes() <= size * (8 + 24));
    CHECK(words.bytes() <= size * (10 + 8 + 24));
  }
}

TEST_CASE("an estimate that is far off costs time, but neither answers nor memory") {
  const context device(test_device().native(), test_device().native_queue());
  const double scale = GENERATE(0.001, 0.62, 50.0);
  detail::tuning_of<detail::dictionary_tuning>(device).estimate_scale = scale;
  row_list keys(200'000);
  std::ranges::generate(keys, [next = row{0}]() mutable { return next++ % 20'000; });
  dictionary<row> seen(device);
  const launch_count attempts("claim_slots");
  CHECK((seen.insert(keys) == keys));
  CHECK((attempts() > 1) == (scale < 0.1));
  CHECK(seen.bytes() <= seen.size() * (4 + 24));
  seen.verify();
}

TEST_CASE(
    "small batches rebuild the table a logarithmic number of times, and after reserve never") {
  const bool reserved = GENERATE(false, true);
  dictionary<row> seen(test_device());
  seen.reserve(reserved ? 30'000 : 0);
  const std::size_t bytes = seen.bytes();
  const launch_count rebuilds("enter_codes");
  for (row first = 0; first < 30'000; first += 300) {
    REQUIRE((seen.insert(counted(300, first)) == counted(300, first)));
  }
  CHECK(rebuilds() <= (reserved ? 0 : 10));
  CHECK((seen.bytes() == bytes) == reserved);
}

TEST_CASE("a batch with more rows than the slots can number widens them") {
  dictionary<row> seen(test_device());
  seen.insert({5, 0});
  array<row> keys(test_device(), (1 << 24) + 3);
  keys.append({9, 5, 9});
  const row last = static_cast<row>(keys.size()) - 1;
  CHECK(gather(seen.insert(keys), {0, last - 2, last - 1, last}, 0) == row_list{1, 2, 0, 2});
}

TEST_CASE("a long batch of few keys numbers them in order, also those that come late") {
  const context device(test_device().native(), test_device().native_queue());
  detail::tuning_of<detail::dictionary_tuning>(device).estimate_scale = GENERATE(1.0, 0.01);
  // All its rows can be numbered at first, but not once its start has added keys.
  row_list keys((1 << 25) - 100);
  std::ranges::generate(keys, [next = row{0}]() mutable { return next++ % 3000; });
  keys[keys.size() / 2] = 3000;
  keys.back() = 3001;
  dictionary<row> seen(device);
  CHECK((seen.insert(array<row>(device, keys)).to_vector() == keys));
  CHECK((seen.keys().to_vector() == counted(3002)));
  seen.verify();
}

TEST_CASE("strings are found while they have one length, and when they no longer have") {
  for (const auto& [first, second] : {std::pair<texts, texts>{{"abc", "def"}, {"gh", "ijkl"}},
                                      {{"ab", "cdef"}, {"abc", "def"}},
                                      {{"abc", "def"}, {"ghi", "jkl"}},
                                      {{"abc", "def"}, {"ab", "cd"}},
                                      {{"", ""}, {"a", "b"}}}) {
    CAPTURE(first, second);
    dictionary<std::string> seen(test_device());
    const row_list codes = seen.insert(first);
    CHECK(seen.find(first) == codes);
    CHECK(seen.find(second) == row_list{npos, npos});
    CHECK(seen.insert(second) == counted(2, codes.back() + 1));
    CHECK(seen.find(first) == codes);
    CHECK(seen.find(second) == counted(2, codes.back() + 1));
  }
}

TEST_CASE("many threads search one dictionary") {
  dictionary<std::string, row> seen(test_device());
  const texts names(2000, "name");
  seen.insert(names, counted(2000));
  std::vector<std::future<bool>> threads(4);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      return seen.find(names, counted(2000)) == counted(2000) &&
             seen.clone().keys<1>().to_vector() == counted(2000);
    });
  }
  for (auto& thread : threads) {
    CHECK(thread.get());
  }
}

TEST_CASE("misuse of a dictionary is refused, and changes nothing") {
  dictionary<row, std::string> seen(test_device());
  seen.insert({1}, {"a"});
  CHECK_REFUSED(usage_error, seen.insert({2, 3}, {"b"}), "column 1", "1 rows", "has 2");
  CHECK_REFUSED(usage_error, seen.reserve(~std::size_t{0}), "at most 3000000000");
  const context other(test_device().device());
  CHECK_REFUSED(usage_error, seen.insert({2}, strings(other, {"b"})), "another");
  array<row> guarded(test_device(), 1);
  {
    const auto writing = guarded.write();
    CHECK_REFUSED(usage_error, seen.insert(guarded, {"b"}), "guard");
  }
  CHECK(seen.insert({2, 1}, {"b", "a"}) == row_list{1, 0});
  const auto taken = std::move(seen);
  CHECK(seen.empty());  // NOLINT(bugprone-use-after-move)
  CHECK_REFUSED(usage_error, seen.find({1}, {"a"}), "moved from");
}

template <class Keys>
concept insertable = requires(dictionary<std::int64_t> seen, Keys keys) {
  seen.insert(keys);
};
static_assert(insertable<std::vector<long long>> && !insertable<std::vector<std::int32_t>> &&
              !insertable<texts>);

}  // namespace
}  // namespace copse::test::draws

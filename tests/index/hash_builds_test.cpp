// The ways in which a hash table is built, and searched when it is just too large for a cache.

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include <copse/hash_table.hpp>
#include <copse/reference.hpp>

#include "column/words.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "harness/test_device.hpp"

namespace copse::test {
namespace {

template <class K>
void check_table_of(const std::vector<K>& keys) {
  const hash_table<K> table(test_device(), keys);
  table.verify();
  const reference<K> expected = reference<K>(keys).distinct();
  CHECK(table.size() == expected.size());
  CHECK((table.find(keys) == expected.find(keys)));
}

/// The first keys whose hashes lie in one 4,096th of their range.
std::vector<std::uint32_t> keys_that_collide(std::size_t count, std::uint32_t share) {
  std::vector<std::uint32_t> keys;
  for (std::uint32_t key = 0; keys.size() < count; ++key) {
    if (copse_hash(key) >> 20 == share) {
      keys.push_back(key);
    }
  }
  return keys;
}

TEMPLATE_TEST_CASE("a table of many pieces keeps the first of equal keys", "", std::uint32_t,
                   std::int64_t) {
  std::mt19937 random(1);
  std::vector<TestType> keys(150'000);
  std::ranges::generate(keys, [&] { return static_cast<TestType>(random() % 200'000) - 7; });
  const scoped_tuning sorts;
  sorts->brief_max_rows = GENERATE(std::size_t{0}, ~std::size_t{0});
  const launch_count passes("move_digits");
  const launch_count edits("add_keys");
  check_table_of(keys);
  CHECK(passes() != 0);
  CHECK(edits() == 0);
}

TEST_CASE("keys that run past the end of their piece, or of the table, are found") {
  std::vector<std::uint32_t> keys = keys_that_collide(70, GENERATE(2047U, 4095U));
  // So many that the table has 8,192 buckets.
  for (std::uint32_t key = 1U << 31; keys.size() < 16'384; ++key) {
    keys.push_back(key);
  }
  const launch_count edits("add_keys");
  check_table_of(keys);
  CHECK(edits() == 0);
}

TEST_CASE("keys that all belong in one place are built as a batch of edits") {
  const launch_count edits("add_keys");
  check_table_of(keys_that_collide(400, 4095));
  CHECK(edits() != 0);
}

TEST_CASE("one key that comes over a million times is thinned out before a GPU builds") {
  std::vector<std::uint32_t> keys((1U << 20) + 1000, 5);
  std::ranges::generate_n(keys.begin() + 500, 500,
                          [next = 255U]() mutable { return next-- % 256; });
  const launch_count thinnings("keep_marked");
  const hash_table<std::uint32_t> table(test_device(), keys);
  CHECK(thinnings() == (test_device().device().kind == device_kind::cpu ? 0U : 1U));
  CHECK(table.size() == 256);
  CHECK(table.find({5, 255, 0, 256}) == std::vector<row>{0, 500, 755, npos});
}

TEST_CASE("a table that is searched half by half gives the same answers") {
  std::vector<std::int32_t> keys(5000);
  std::ranges::generate(keys, [next = -3000]() mutable { return next += 2; });
  const hash_table<std::int32_t> table(test_device(), keys);
  const reference<std::int32_t> expected(keys);
  const scoped_tuning tuned;
  tuned.search().group_queries = true;
  tuned.search().group_min_queries = 0;
  tuned.search().cache_bytes = table.bytes() - 1;
  const launch_count halves("search_half");
  for (const std::size_t count : {1U, 1024U, 9001U}) {
    std::vector<std::int32_t> queries(count);
    std::ranges::generate(queries, [next = -3005]() mutable { return ++next; });
    const array<std::int32_t> batch(test_device(), queries);
    CHECK((table.find(batch).to_vector() == expected.find(queries)));
    CHECK((table.contains(batch).to_vector() == expected.contains(queries)));
  }
  CHECK(halves() == 12);
}

}  // namespace
}  // namespace copse::test

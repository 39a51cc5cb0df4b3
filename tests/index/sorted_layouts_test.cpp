// The layouts that a sorted index takes only at some sizes.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <copse/reference.hpp>
#include <copse/sorted_index.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "index/words.hpp"

namespace copse::test {
namespace {

TEST_CASE("rows that lie in the leaves are those of the reference") {
  // Smooth keys, shuffled, and as many as get that layout.
  std::vector<std::uint32_t> keys(100'000);
  std::ranges::generate(keys, [next = 0U]() mutable { return copse_hash(next++) / 4; });
  std::vector<std::uint32_t> queries{0, ~0U};
  for (const std::uint32_t key : keys) {
    queries.insert(queries.end(), {key - 1, key, key + 1});
  }
  const sorted_index<std::uint32_t> index(test_device(), keys);
  const reference<std::uint32_t> expected(keys);
  index.verify();
  CHECK(index.bytes() > 20 * keys.size());
  CHECK(index.bytes() <= 28 * keys.size());
  const scoped_tuning tuned;
  tuned->fitted_min_queries = GENERATE(std::size_t{0}, ~std::size_t{0});
  const array<std::uint32_t> batch(test_device(), queries);
  CHECK((index.floor(batch).to_vector() == expected.floor(queries)));
  CHECK((index.ceiling(queries) == expected.ceiling(queries)));
  CHECK((index.find(queries) == expected.find(queries)));
}

TEST_CASE("64-bit keys whose low halves lie in the leaves rank as in the reference") {
  const unsigned unused_bits = GENERATE(0U, 3U, 12U);
  std::vector<std::uint64_t> keys(300'000);
  std::ranges::generate(
      keys, [&, next = std::uint64_t{0}]() mutable { return copse_mix(++next) >> unused_bits; });
  std::vector<std::uint64_t> queries{0, ~std::uint64_t{0}};
  for (std::size_t i = 0; i < 30'000; ++i) {
    const std::uint64_t far = std::uint64_t{1} << (28 + i % 6);
    keys.push_back(keys[i] + i % 3 * far / 2);
    queries.insert(queries.end(),
                   {keys[i] - far, keys[i] - 1, keys[i], keys[i] + 1, keys[i] + far});
  }
  const sorted_index<std::uint64_t> index(test_device(), keys);
  const reference<std::uint64_t> expected(keys);
  CHECK(index.bytes() > 24 * keys.size());
  CHECK((index.lower_bound(queries) == expected.lower_bound(queries)));
  CHECK((index.find(queries) == expected.find(queries)));
}

TEST_CASE("a compact index whose segments are two nodes answers as the reference") {
  std::vector<std::uint32_t> keys(GENERATE(524'289U, 524'352U, 524'353U));
  std::iota(keys.begin(), keys.end(), 0U);
  const sorted_index<std::uint32_t> index(test_device(), keys, {.compact = true});
  CHECK((index.lower_bound(keys) == keys));
  CHECK(index.lower_bound(~0U) == keys.size());
}

}  // namespace
}  // namespace copse::test

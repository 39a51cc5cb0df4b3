// The layouts that a sorted index takes only at some sizes.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include <copse/reference.hpp>
#include <copse/sorted_index.hpp>

#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "harness/test_device.hpp"
#include "index/sorted_index/layout.hpp"

namespace copse::test {
namespace {

TEST_CASE("smooth keys take the memory that the manual says, at the sizes that need most") {
  const auto added_per_key = [](std::size_t size, sorted_index_options options) {
    constexpr std::size_t header_bytes = 1024;
    std::vector<std::uint32_t> keys(size);
    std::ranges::generate(keys, [next = 0U]() mutable { return copse_hash(next++); });
    const sorted_index<std::uint32_t> index(test_device(), keys, options);
    return static_cast<double>(index.bytes() - header_bytes - 8 * size) / static_cast<double>(size);
  };
  CHECK(added_per_key((1 << 16) + 1, {}) <= 19);
  CHECK(added_per_key((1 << 20) + 1, {}) <= 5);
  CHECK(added_per_key((1 << 16) + 1, {.compact = true}) <= 0.175 * sizeof(std::uint32_t));
}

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

template <class K>
void check_ranks(const sorted_index<K>& index, const std::vector<K>& keys) {
  std::vector<K> queries{0, ~K{0}};
  for (const K key : keys) {
    queries.insert(queries.end(), {key - 1, key, key + 1});
  }
  index.verify();
  const reference<K> expected(keys);
  CHECK((index.find(queries) == expected.find(queries)));
  const scoped_tuning tuned;
  tuned->fitted_min_queries = 0;
  const launch_count fitted("search_resident");
  CHECK((index.upper_bound(array<K>(test_device(), queries)).to_vector() ==
         expected.upper_bound(queries)));
  // The most splitters need more local memory than some devices have.
  CHECK((fitted() == 1 || test_device().device().local_memory < std::size_t{48} << 10));
}

/// The leaves, links, forks and runs that the searches for `keys` meet first.
template <class K>
std::array<std::size_t, 4> first_buckets(const sorted_index<K>& index, const std::vector<K>& keys) {
  using layout = detail::sorted_index_layout<K>;
  static_cast<void>(index.contains(0));  // Leaves it mapped for reading.
  const auto* header =
      static_cast<const typename layout::header*>(detail::internals::argument_of(index).data);
  std::array<std::size_t, 4> kinds{};
  for (const K key : keys) {
    const auto link = layout::segment_link(header, layout::split(header, key));
    const copse_quad head =
        layout::bucket_under(header, link.head,
                             layout::place_in(link.head, link.tail.first, key).bucket)
            ->head;
    ++kinds.at(layout::is_leaf(header, head)     ? 0
               : !layout::leads_on(header, head) ? 3
               : layout::is_fork(head)           ? 2
                                                 : 1);
  }
  return kinds;
}

TEMPLATE_TEST_CASE("keys whose gaps have a heavy tail pass links and forks to their ranks", "",
                   std::uint32_t, std::uint64_t) {
  std::mt19937_64 random(3);
  std::vector<TestType> keys(GENERATE(30'000U, 90'000U));
  TestType time = 0;
  for (TestType& key : keys) {
    // Some gaps are zero, so that equal keys straddle the leaves of a fork.
    const double draw = static_cast<double>(random() % 1'000'000 + 1) / 700'000;
    key = time += static_cast<TestType>(std::min(std::pow(draw, -1 / 0.6), 1e7));
  }
  const sorted_index<TestType> index(test_device(), keys);
  const auto [leaves, links, forks, runs] = first_buckets(index, keys);
  CHECK(std::min({leaves, links, forks}) > 0);
  check_ranks(index, keys);
}

TEST_CASE("narrow keys that lie in the leaves themselves rank as in the reference") {
  std::vector<std::uint32_t> keys(20'000);
  std::ranges::generate(keys, [next = 0U]() mutable { return copse_hash(next++ % 19'000); });
  keys.insert(keys.end(), GENERATE(0U, 2U), ~0U);  // The same as the padding.
  const sorted_index<std::uint32_t> index(test_device(), keys);
  CHECK(index.bytes() > 19 * keys.size());
  check_ranks(index, keys);
}

TEST_CASE("keys that exhaust the room for buckets are left to the tree") {
  // Smooth from afar, so that the buckets are small; but in clumps that each need a link.
  std::vector<std::uint64_t> keys(70'000);
  std::ranges::generate(keys, [next = std::uint64_t{0}]() mutable {
    ++next;
    return (next / 5 << 40) + next % 5;
  });
  const sorted_index<std::uint64_t> index(test_device(), keys);
  CHECK(index.bytes() <= 32 * keys.size());
  const auto [leaves, links, forks, runs] = first_buckets(index, keys);
  CHECK(std::min(links, runs) > 0);
  check_ranks(index, keys);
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

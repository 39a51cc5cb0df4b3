// What edits do to a container's memory: repeats and erased entries must not pile up.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <copse/copse.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "index/hash_table/layout.hpp"

namespace copse::test {
namespace {

template <class K>
std::vector<K> first_keys(std::size_t count) {
  std::vector<K> keys(count);
  std::iota(keys.begin(), keys.end(), K{0});
  return keys;
}

/// The slots that hold an entry or did. They decide how far a search has to go.
template <class K>
std::size_t used_slots(const hash_table<K>& table) {
  using layout = detail::hash_table_layout<K>;
  static_cast<void>(table.contains(0));  // Leaves it mapped for reading.
  const auto* header =
      static_cast<const typename layout::header*>(detail::internals::argument_of(table).data);
  std::size_t used = 0;
  for (std::uint32_t number = 0; number < header->buckets; ++number) {
    for (std::uint32_t slot = 0; slot < layout::slots; ++slot) {
      used += layout::is_empty(layout::bucket_at(header, number), slot) ? 0U : 1U;
    }
  }
  return used;
}

TEMPLATE_TEST_CASE("keys that are erased and inserted again take their old slots", "",
                   std::uint32_t, std::uint64_t) {
  hash_table<TestType> table(test_device(), first_keys<TestType>(5000));
  const auto some = first_keys<TestType>(40);
  for (row round = 0; round < 10; ++round) {
    CHECK(table.erase(some) == some.size());
    CHECK(table.insert(some, std::vector<row>(some.size(), round)) == some.size());
    CHECK(table.erase(100) == 1);
    CHECK(table.insert(100, round));
  }
  // One of the batch may take another's slot, which then has to go further.
  CHECK(used_slots(table) <= 5000 + some.size());
  CHECK(table.find(some) == std::vector<row>(some.size(), 9));
}

TEMPLATE_TEST_CASE("a batch of repeats needs room only for its distinct keys", "",
                   bst<std::uint32_t>, hash_table<std::uint32_t>, btree<std::uint32_t>) {
  std::vector<std::uint32_t> keys(200'000);
  std::ranges::generate(keys, [next = 0U]() mutable { return next++ % 1000; });
  TestType index(test_device());
  CHECK(index.insert(keys, first_keys<row>(keys.size())) == 1000);
  CHECK(index.bytes() < 70'000);
  CHECK(index.find(999) == 999);
}

TEST_CASE("a map keeps no value of an insert that added nothing, and its clone no dead one") {
  map<std::uint32_t, double, btree<std::uint32_t>> prices(test_device(), {1, 2}, {1.5, 2.5});
  CHECK_FALSE(prices.insert(1, 9.0));
  CHECK_THROWS_AS(prices.insert_or_assign(-1, 9.0), usage_error);
  CHECK(prices.values().size() == 2);
  prices.erase(1);
  CHECK(prices.clone().values().to_vector() == std::vector{2.5});
}

TEST_CASE("a guard serves wherever a host range does") {
  const auto keys = first_keys<std::uint32_t>(100'000);
  array<std::uint32_t> source(test_device(), keys.size());
  array<row> answers(test_device(), keys.size());
  const auto writing = source.write();
  std::ranges::copy(keys, writing.begin());

  CHECK((array<std::uint32_t>(test_device(), writing).to_vector() == keys));
  CHECK((array<std::uint32_t>(context(test_device().device()), writing).to_vector() == keys));
  const sorted_index<std::uint32_t> index(test_device(), writing);
  index.find(writing, answers.write());
  CHECK((answers.to_vector() == keys));
}

}  // namespace
}  // namespace copse::test

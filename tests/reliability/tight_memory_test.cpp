// Edits and joins on a device that is nearly full.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "reliability/workload.hpp"

using namespace copse::test;
using namespace copse::test::workload;

namespace {

/// A context of 4 MiB, in allocations of up to 1 MiB.
class tight_device {
  static strict::pose tight_pose() {
    strict::pose tight = strict::current_pose();
    tight.memory = std::size_t{4} << 20;
    tight.max_allocation = tight.memory / 4;
    return tight;
  }

  std::size_t number_ = test_device().device().number;
  strict::scoped_pose posed_{tight_pose()};

 public:
  const copse::context device{copse::devices().at(number_)};
};

}  // namespace

TEST_CASE("an insert that a bst has no room for keeps none of the memory", "[reliability]") {
  const tight_device tight;
  copse::bst<key> tree(tight.device);
  const std::size_t before = tree.bytes();
  CHECK_THROWS_AS(tree.insert(scattered(0, 200'000), rows_from(0, 200'000)), copse::out_of_memory);
  CHECK(tree.bytes() == before);
  CHECK(tree.insert(scattered(0, 5000), rows_from(0, 5000)) == 5000);
  tree.verify();
}

TEST_CASE("a btree erases a batch that it has no room to merge", "[reliability]") {
  const tight_device tight;
  copse::btree<key> tree(tight.device, scattered(0, 20'000));
  // With the tree's own entries, these keys exceed the largest allocation.
  const std::size_t count = tight.device.device().max_allocation / sizeof(key);
  copse::detail::tuning_of<copse::detail::btree_tuning>(tight.device).bytes_per_node_fetch =
      tree.bytes();
  CHECK(tree.erase(scattered(5000, count)) == 15'000);
  CHECK(tree.find(scattered(0, 5000)) == rows_from(0, 5000));
  tree.verify();
}

TEST_CASE("a map drops its dead values rather than run out of room", "[reliability]") {
  struct page {
    std::uint32_t words[256];
  };
  const tight_device tight;
  const auto keys = scattered(0, 400);
  copse::map<key, page> pages(tight.device);
  for (std::uint32_t round = 1; round <= 4; ++round) {
    pages.insert_or_assign(keys, std::vector<page>(keys.size(), page{{round}}));
    CHECK(pages.find(keys.back(), page{}).words[0] == round);
  }
  CHECK(pages.size() == keys.size());
}

TEST_CASE("a join does without the hash table that it has no room for", "[reliability]") {
  const tight_device tight;
  copse::detail::tuning_of<copse::detail::search_tuning>(tight.device).cache_bytes = 0;
  // At 16 bytes a key, the table just passes the largest allocation.
  const auto right = rows_from(1, 66'000);
  std::vector<copse::row> left(3 * right.size(), 66'000);
  left[5] = 0;
  CHECK(copse::join(tight.device, copse::array<copse::row>(tight.device, left), right,
                    copse::how::anti)
            .left.to_vector() == std::vector<copse::row>{5});
}

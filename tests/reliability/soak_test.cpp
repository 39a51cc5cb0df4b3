#include <cstddef>
#include <vector>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "memory/pool.hpp"
#include "reliability/workload.hpp"

using namespace copse::test;
using namespace copse::test::workload;

namespace {

/// Rounds repeat their sizes with this period, so that the pool has seen them all after one.
constexpr std::size_t soak_period = 10;

template <class Index>
bool build_edit_and_search(const copse::context& device, std::size_t count) {
  Index index(device, scattered(0, count));
  std::size_t first = 0;
  std::size_t end = count;
  if constexpr (editable<Index>) {
    end += index.insert(scattered(count, count), rows_from(count, count));
    first += index.erase(scattered(0, count / 2));
    if (first != count / 2 || end != 2 * count) {
      return false;
    }
  }
  const keys queries = scattered(0, 3 * count);
  const std::vector<copse::row> right = answers(queries.size(), first, end);
  const bool same = index.find(queries) == right;
  // The index goes with this search in flight.
  static_cast<void>(index.find(copse::array<key>(device, queries)));
  return same;
}

void soak(const copse::context& device, std::size_t rounds) {
  strict::holdings warm;
  for (std::size_t round = 1; round <= rounds; ++round) {
    CAPTURE(round);
    const std::size_t count = 100 + 150 * (round % soak_period);
    REQUIRE(build_edit_and_search<copse::bst<key>>(device, count));
    REQUIRE(build_edit_and_search<copse::btree<key>>(device, count));
    REQUIRE(build_edit_and_search<copse::hash_table<key>>(device, count));
    REQUIRE(build_edit_and_search<copse::sorted_index<key>>(device, count));
    if (round % soak_period != 0) {
      continue;
    }
    // Events still under way would vary from one count to the next.
    device.wait();
    copse::detail::pool_of(device).free_surplus();
    const strict::holdings now = strict::held();
    if (round <= 2 * soak_period) {
      warm = now;
    }
    REQUIRE(now.bytes <= warm.bytes);
    REQUIRE(now.allocations <= warm.allocations);
    REQUIRE(now.objects <= warm.objects);
  }
}

}  // namespace

TEST_CASE("memory stays flat over 50 rounds", "[reliability]") { soak(copse::context(), 50); }

TEST_CASE("memory stays flat over 10000 rounds", "[.][soak]") { soak(copse::context(), 10'000); }

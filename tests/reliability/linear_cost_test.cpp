// Orders and sizes of batches that could make the work or the memory grow with the square.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "column/words.hpp"
#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "launch/library_program.hpp"
#include "memory/pool.hpp"
#include "memory/region.hpp"
#include "reliability/workload.hpp"

using namespace copse::test;
using namespace copse::test::workload;

TEMPLATE_TEST_CASE("a piece of a batch in hash order spreads over the whole ballot",
                   "[reliability]", std::uint32_t, std::uint64_t) {
  namespace detail = copse::detail;
  // The first of sixteen pieces.
  constexpr std::uint32_t count = 4000;
  std::vector<TestType> piece;
  for (TestType next = 0; piece.size() < count; ++next) {
    if (copse_hash(next) >> 28 == 0) {
      piece.push_back(next);
    }
  }
  const copse::context& device = test_device();
  std::vector<copse::row> slots(std::size_t{2} * count, copse::npos);
  const auto ballot =
      detail::region::of(device, {slots.data(), nullptr, slots.size()}, sizeof(copse::row));
  const detail::library_program kernels(device,
                                        {"copse/hash_table.h", "index/hash_table/hash_edit.cl"},
                                        {{"RACING", 0}, {"COPSE_BITS", sizeof(TestType) * 8}});
  kernels["elect_leaders"](
      copse::at_least(count),
      detail::region::of(device, {piece.data(), nullptr, count}, sizeof(TestType)),
      detail::codec_of(detail::key_type_of<TestType>()), std::uint64_t{0}, count, 0U, ballot);
  ballot.download(slots.data(), slots.size() * sizeof(copse::row));

  std::size_t run = 0;
  std::size_t longest_run = 0;
  for (const copse::row slot : slots) {
    run = slot == copse::npos ? 0 : run + 1;
    longest_run = std::max(longest_run, run);
  }
  CHECK(std::ranges::count(slots, copse::npos) == count);
  CHECK(longest_run < 100);
}

TEST_CASE("on a CPU, a btree is not rebuilt for batches far smaller than itself", "[reliability]") {
  if (test_device().device().kind != copse::device_kind::cpu) {
    SKIP("a GPU rebuilds a tree of this size sooner than the host edits it");
  }
  constexpr std::size_t first = 20'000;
  constexpr std::size_t step = 1025;
  copse::btree<key> tree(test_device(), scattered(0, first));
  const std::size_t builds = strict::launches_of("fill_nodes");
  for (std::size_t size = first; size < 2 * first; size += step) {
    REQUIRE(tree.insert(scattered(size, step), rows_from(size, step)) == step);
  }
  CHECK(strict::launches_of("fill_nodes") == builds);
  tree.verify();
}

TEST_CASE("a context does not keep all the blocks that a container has outgrown", "[reliability]") {
  const copse::context device(test_device().device());
  const std::uint64_t before = strict::held().bytes;
  constexpr std::size_t largest = std::size_t{8} << 20;
  for (std::size_t bytes = largest / 8; bytes <= largest; bytes += bytes / 25) {
    const copse::array<char> outgrown(device, bytes);
  }
  copse::detail::pool_of(device).free_surplus();
  CHECK(strict::held().bytes - before <= 4 * largest);
}

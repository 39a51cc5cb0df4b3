#include <numeric>
#include <utility>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

row_list from_to(row first, row end) {
  row_list made(end - first);
  std::iota(made.begin(), made.end(), first);
  return made;
}

TEST_CASE("a slice is a batch and an output, and the rest of its array stays") {
  const context& device = test_device();
  // The first is aligned for any load, and the second is not.
  const std::size_t first = GENERATE(0U, 16U, 3U);
  const array<row> keys(device, from_to(100, 200));
  const sorted_index<row> index(device, keys.slice(first, 50));
  CHECK(index.entries().keys == from_to(100 + row(first), 150 + row(first)));

  array<row> out(device, row_list(100, 7));
  const event done = index.find(keys.slice(first + 1, 20), out.slice(first, 20));
  CHECK(done.duration().count() >= 0);
  row_list expected(100, 7);
  std::ranges::copy(from_to(1, 21), &expected[first]);
  CHECK(out.to_vector() == expected);
  CHECK(index.find(keys.slice(first, 3)).to_vector() == row_list{0, 1, 2});
  CHECK(index.find(keys.slice(100, 0)).empty());
  CHECK(index.count_range(keys.slice(first, 2), keys.slice(first + 4, 2)).to_vector() ==
        row_list{5, 5});
  CHECK(index.range(keys.slice(first, 1), keys.slice(first + 2, 1)).rows.to_vector() ==
        row_list{0, 1, 2});

  array<std::uint8_t> found(device, 40);
  index.contains(keys.slice(first + 49, 2), found.slice(first, 2));
  CHECK(where(device, found).to_vector() == row_list{row(first)});
}

TEST_CASE("a slice is a column for edits, gather, append and the algorithms") {
  const context& device = test_device();
  array<row> values(device, from_to(0, 100));
  hash_table<row> table(device);
  CHECK(table.insert(values.slice(5, 10), values.slice(50, 10)) == 10);
  CHECK(table.erase(values.slice(7, 100 - 7)) == 8);
  CHECK(table.entries().rows == row_list{50, 51});
  map<row, row> pairs(device, values.slice(1, 2), values.slice(9, 2));
  CHECK(pairs.find(values.slice(2, 2), 0).to_vector() == row_list{10, 0});

  CHECK(gather(values.slice(10, 5), values.slice(3, 3), 0).to_vector() == row_list{13, 14, 0});
  CHECK(gather(values.slice(10, 5), {4}, 0) == row_list{14});
  CHECK(reduce(device, values.slice(3, 3), sum) == 12);
  CHECK(sorted(device, values.slice(1, 3), order::descending).to_vector() == row_list{3, 2, 1});
  CHECK(dictionary<row>(device).insert(values.slice(9, 2)).to_vector() == row_list{0, 1});
  values.append(values.slice(98, 2));
  CHECK(gather(values, {100, 101}, 0) == row_list{98, 99});
}

TEST_CASE("a slice may be the output for another of its array, unless they overlap") {
  array<row> both(test_device(), from_to(0, 8));
  const hash_table<row> table(test_device(), {3, 2, 1, 0});
  table.find(both.slice(0, 4), both.slice(4, 4));
  CHECK(both.to_vector() == row_list{0, 1, 2, 3, 3, 2, 1, 0});
  CHECK_REFUSED(usage_error, table.find(both.slice(1, 4), both.slice(4, 4)), "overlaps");
  CHECK_REFUSED(usage_error, table.find(both.slice(0, 3), both.slice(4, 4)), "3 queries");
}

TEST_CASE("a slice of an array that has shrunk, or is under a guard, is refused") {
  array<row> values(test_device(), from_to(0, 8));
  const array<row> queries(test_device(), 4);
  const hash_table<row> table(test_device(), {1});
  const auto tail = values.slice(3, 4);
  {
    const auto reading = values.read();
    CHECK_REFUSED(usage_error, table.find(queries, tail), "guard");
  }
  values.resize(5);
  CHECK_REFUSED(usage_error, table.find(tail), "has 5");
  CHECK_REFUSED(usage_error, table.find(queries, tail), "has 5");
}

template <class Out>
concept takes_output = requires(const hash_table<row>& table, const array<row>& keys, Out out) {
  table.find(keys, out);
};
static_assert(takes_output<array_slice<row>> && !takes_output<array_slice<const row>>);

}  // namespace
}  // namespace copse::test::draws

// The typed containers as users call them: each member and calling form, and what may not compile.

#include <array>
#include <cstdint>
#include <limits>
#include <list>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <copse/bst.hpp>
#include <copse/btree.hpp>
#include <copse/hash_table.hpp>
#include <copse/sorted_index.hpp>

#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "harness/test_device.hpp"

namespace copse::test {
namespace {

using u32 = std::uint32_t;
using i64 = std::int64_t;
using u32s = std::vector<u32>;
using symbol_time = pair<u32, i64>;

template <class Index, class... Arguments>
concept can_find = requires(const Index& index, Arguments&&... arguments) {
  index.find(std::forward<Arguments>(arguments)...);
};
template <class Index, class... Arguments>
concept can_insert = requires(Index& index, Arguments&&... arguments) {
  index.insert(std::forward<Arguments>(arguments)...);
};
template <class Index, class Keys>
concept can_erase = requires(Index& index, Keys keys) {
  index.erase(keys);
};
template <class Index, class Low, class High>
concept can_range = requires(const Index& index, Low& low, High& high) {
  index.range(low, high);
};
template <class Index>
concept has_floor = requires(const Index& index) {
  index.floor(1);
};
template <class Index>
concept has_lower_bound = requires(const Index& index) {
  index.lower_bound(1);
};

template <template <class> class Index>
constexpr bool never_narrows() {
  using tested = Index<u32>;
  static_assert(can_find<tested, u32s&> && can_find<tested, array<u32>&> && can_find<tested, i64>);
  static_assert(!can_find<tested, std::vector<i64>&> && !can_find<tested, std::vector<int>&>);
  static_assert(!can_find<tested, std::vector<std::uint16_t>&> && !can_find<tested, array<int>&>);
  static_assert(!can_find<tested, float> && !can_find<tested, double> && !can_find<tested, bool>);
  static_assert(can_find<Index<double>, float> && !can_find<Index<float>, double>);
  static_assert(!can_find<Index<double>, std::vector<float>&>);
  static_assert(!can_find<Index<symbol_time>, pair<i64, i64>> &&
                !can_find<Index<symbol_time>, u32>);
  static_assert(std::is_constructible_v<tested, context, u32s>);
  static_assert(!std::is_constructible_v<tested, context, std::vector<i64>>);
  static_assert(!std::is_constructible_v<tested, context, u32s, std::vector<i64>>);

  static_assert(can_find<tested, u32s&, u32s&> && can_find<tested, array<u32>&, array<row>&>);
  static_assert(!can_find<tested, u32s&, const u32s&> && !can_find<tested, u32s&, array<row>&>);
  static_assert(!can_find<tested, array<u32>&, u32s&> && !can_find<tested, u32, u32s&>);
  static_assert(!can_find<tested, array<u32>&, const array<row>&>);
  static_assert(!can_find<tested, u32s&, std::vector<std::uint8_t>&>);

  static_assert(!can_insert<tested, double, row> && !can_insert<tested, u32, float>);
  static_assert(!can_insert<tested, std::vector<i64>&, u32s&>);
  static_assert(!can_erase<tested, double> && !can_erase<tested, std::vector<i64>>);

  static_assert(!std::is_copy_constructible_v<tested> && !std::is_copy_assignable_v<tested>);
  return std::is_nothrow_move_constructible_v<tested> && std::is_nothrow_move_assignable_v<tested>;
}

static_assert(never_narrows<bst>() && never_narrows<btree>());
static_assert(never_narrows<hash_table>() && never_narrows<sorted_index>());
static_assert(can_insert<bst<u32>, u32, row> && !can_insert<sorted_index<u32>, u32, row>);
static_assert(can_erase<bst<u32>, u32s> && !can_erase<sorted_index<u32>, u32s>);
static_assert(has_floor<btree<u32>> && !has_floor<hash_table<u32>>);
static_assert(has_lower_bound<sorted_index<u32>> && !has_lower_bound<btree<u32>>);
static_assert(can_range<bst<u32>, u32s, u32s> && !can_range<bst<u32>, u32, u32>);
static_assert(!can_range<bst<u32>, u32s, array<u32>>);
static_assert(std::is_trivially_copyable_v<symbol_time> && std::is_aggregate_v<symbol_time>);

template <class T>
u32s widened(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

void expect(const char* what, const u32s& got, const u32s& wanted) {
  INFO(what);
  CHECK(got == wanted);
}

const u32s face_keys{30, 10, 20, 10};
const u32s face_queries{5, 10, 25, 30};

/// `call` passes its arguments on to one query.
template <class Answer = u32, class Call>
void check_calling_forms(const char* name, const Call& call, const u32s& wanted) {
  INFO(name);
  const array<u32> queries(test_device(), face_queries);
  u32s singles;
  for (const u32 key : face_queries) {
    const std::same_as<Answer> auto answer = call(key);
    singles.push_back(answer);
  }
  expect("one key", singles, wanted);
  expect("host range", widened<Answer>(call(face_queries)), wanted);
  expect("array", widened<Answer>(call(queries).to_vector()), wanted);

  std::vector<Answer> host_out(wanted.size(), 99);
  array<Answer> device_out(test_device(), host_out);
  const event blocking = call(face_queries, host_out);
  expect("host output", widened(host_out), wanted);
  const event enqueued = call(queries, device_out);
  enqueued.wait();
  expect("array output", widened(device_out.to_vector()), wanted);
  expect("events done", {blocking.done(), enqueued.done()}, {1, 1});
}

template <class Index>
void check_edits() {
  const context& device = test_device();
  Index index(device);
  const array<u32> keys(device, {4, 5, 4});
  const array<row> rows(device, {40, 50, 41});
  const std::vector<std::size_t> changed{index.empty(),
                                         index.insert(1, 10),
                                         index.insert(1, 11),
                                         index.insert_or_assign(2, 20),
                                         index.insert_or_assign(2, 21),
                                         index.insert({3, 1, 3}, {30, 12, 31}),
                                         index.insert_or_assign(keys, rows),
                                         index.insert(u32s{6, 7, 8}, rows),
                                         index.erase(6),
                                         index.erase(6),
                                         index.erase({7, 7, 9}),
                                         index.erase(array<u32>(device, {8})),
                                         index.empty()};
  expect("counts", widened(changed), {1, 1, 0, 1, 0, 1, 2, 3, 1, 0, 1, 1, 0});
  expect("keys", index.entries().keys, {1, 2, 3, 4, 5});
  expect("rows", index.entries().rows, {10, 21, 30, 41, 50});
}

/// Gives the rows of `face_keys`, in key order, as each way to make an `Index` has them.
template <class Index>
void check_making(const u32s& rows) {
  const context& device = test_device();
  const scratch_folder folder;
  const Index index(device, face_keys);
  index.verify();
  index.save(folder / "saved");
  expect("host range", index.entries().rows, rows);
  expect("array", Index(device, array(device, face_keys)).entries().rows, rows);
  expect("braced", Index(device, {30, 10, 20, 10}, {0, 1, 2, 3}).entries().rows, rows);
  expect("one entry", Index(device, {30}, {1}).entries().rows, {1});
  expect("clone", index.clone().entries().rows, rows);
  expect("load", Index::load(device, folder / "saved").entries().rows, rows);
  expect("find", index.find(face_queries), {npos, 1, npos, 0});
  CHECK(index.context() == device);
}

/// `low` and `high` must be in this order only if the container knows their type.
template <class Index, class K = typename Index::key_type>
u32s rows_of_two(K low, K high) {
  const Index index(test_device(), std::vector{high, low});
  u32s rows = index.entries().rows;
  rows.push_back(index.find(low));
  rows.push_back(index.find(std::vector{high})[0]);
  return rows;
}

}  // namespace

TEST_CASE("the first example of the manual gives its stated answers") {
  const context& device = test_device();
  bst<u32> tree(device, u32s{30, 10, 20});
  CHECK(tree.find({20, 25}) == u32s{2, npos});
  tree.insert(25, 3);
  CHECK(tree.find({20, 25}) == u32s{2, 3});
}

TEST_CASE("every query has every calling form") {
  const sorted_index<u32> index(test_device(), face_keys);
  check_calling_forms("find", [&](auto&... with) { return index.find(with...); },
                      {npos, 1, npos, 0});
  check_calling_forms<std::uint8_t>(
      "contains", [&](auto&... with) { return index.contains(with...); }, {0, 1, 0, 1});
  check_calling_forms("floor", [&](auto&... with) { return index.floor(with...); },
                      {npos, 3, 2, 0});
  check_calling_forms("ceiling", [&](auto&... with) { return index.ceiling(with...); },
                      {1, 1, 0, 0});
  check_calling_forms("lower_bound", [&](auto&... with) { return index.lower_bound(with...); },
                      {0, 0, 3, 3});
  check_calling_forms("upper_bound", [&](auto&... with) { return index.upper_bound(with...); },
                      {0, 2, 3, 4});
  check_calling_forms("count", [&](auto&... with) { return index.count(with...); }, {0, 2, 0, 1});
  check_calling_forms(
      "count_range",
      [&](auto& keys, auto&... out) { return index.count_range(keys, keys, out...); },
      {0, 2, 0, 1});
}

TEST_CASE("range and find_all give offsets and rows, on the host or in arrays") {
  const context& device = test_device();
  const sorted_index<u32> index(device, face_keys);
  CHECK(index.range({10, 31, 20}, {20, 40, 30}) == matches{{0, 3, 3, 5}, {1, 3, 2, 2, 0}});
  CHECK(index.find_all({10, 11, 30}) == matches{{0, 2, 2, 3}, {1, 3, 0}});
  CHECK(index.find_all(u32s{}) == matches{{0}, {}});
  const array_matches found = index.find_all(array<u32>(device, {10, 11, 30}));
  expect("offsets", widened(found.offsets.to_vector()), {0, 2, 2, 3});
  expect("rows", found.rows.to_vector(), {1, 3, 0});

  const btree<u32> tree(device, face_keys);
  const array<u32> lows(device, {10, 20});
  const array<u32> highs(device, {20, 30});
  expect("range", tree.range(lows, highs).rows.to_vector(), {1, 2, 2, 0});
  expect("count_range", tree.count_range({10, 30}, {30, 10}), {3, 0});
  expect("one range", {tree.count_range(10, 29)}, {2});
}

TEST_CASE("any host range is a batch") {
  const hash_table<u32> index(test_device(), std::list<u32>{30, 10, 20});
  const std::array<u32, 2> queries{20, 25};
  const array<u32> on_device(test_device(), queries);
  expect("std::array", index.find(queries), {2, npos});
  expect("list", index.find(std::list<u32>{20, 25}), {2, npos});
  expect("guard", index.find(on_device.read()), {2, npos});
  expect("braced", index.find({20}), {2});
  u32s out(4, 7);
  index.find(queries, std::span(out).subspan(1, 2));
  expect("span as output", out, {7, 2, npos, 7});
}

TEST_CASE("every container is built, cloned and loaded by its own rule for equal keys") {
  check_making<bst<u32>>({1, 2, 0});
  check_making<btree<u32>>({1, 2, 0});
  check_making<hash_table<u32>>({1, 2, 0});
  check_making<sorted_index<u32>>({1, 3, 2, 0});
}

TEST_CASE("the compact option is honoured wherever it is taken") {
  const context& device = test_device();
  u32s keys(20000);
  for (u32 i = 0; i < keys.size(); ++i) {
    keys[i] = i * 2654435761U;
  }
  const u32s rows(keys.size(), 1);
  const scratch_folder folder;
  using tested = sorted_index<u32>;
  const tested full(device, keys);
  full.save(folder / "saved");
  const std::size_t compact_bytes = tested(device, keys, {.compact = true}).bytes();
  CHECK(compact_bytes < full.bytes());
  CHECK(tested(device, keys, rows, {.compact = true}).bytes() == compact_bytes);
  CHECK(tested::load(device, folder / "saved", {.compact = true}).bytes() == compact_bytes);
  CHECK(tested::load(device, folder / "saved").bytes() == full.bytes());
}

TEST_CASE("every editable container takes single edits, host batches and arrays") {
  check_edits<bst<u32>>();
  check_edits<btree<u32>>();
  check_edits<hash_table<u32>>();
}

TEST_CASE("containers order their keys by the key type") {
  const u32s in_order{1, 0, 1, 0};
  expect("i32", rows_of_two<bst<std::int32_t>>(-1, 1), in_order);
  expect("f32", rows_of_two<btree<float>>(-2.F, -1.F), in_order);
  expect("u64", rows_of_two<hash_table<std::uint64_t>>(std::uint64_t{1}, ~std::uint64_t{0}),
         in_order);
  expect("i64", rows_of_two<sorted_index<i64>>(-(i64{1} << 40), i64{1}), in_order);
  expect("f64", rows_of_two<sorted_index<double>>(-2.0, -1.0), in_order);
  expect("pair", rows_of_two<btree<symbol_time>>(symbol_time{1, -5}, symbol_time{1, 5}), in_order);
}

TEST_CASE("a braced pair is one key") {
  btree<symbol_time> tree(test_device(), {{1, 50}, {2, 10}});
  CHECK(tree.insert({1, 70}, 7));
  expect("rows", {tree.floor({1, 69}), tree.floor({2, 9}), tree.count_range({1, 0}, {1, 99})},
         {0, 7, 2});
  CHECK(tree.erase({1, 50}) == 1);
}

TEST_CASE("one integer of another type is a key only if the key type holds it exactly") {
  bst<u32> narrow(test_device(), {0, npos});
  CHECK(narrow.find(i64{npos}) == 1);
  CHECK_THAT(message_of<usage_error>([&] { return narrow.find(-1); }), ContainsSubstring("-1"));
  CHECK_THROWS_AS(narrow.find(i64{1} << 32), usage_error);
  CHECK_THROWS_AS(narrow.count_range(0, -1), usage_error);
  CHECK_THROWS_AS(narrow.erase(-1), usage_error);
  CHECK_THROWS_AS(narrow.insert(-1, 5), usage_error);
  CHECK_THROWS_AS(narrow.insert(5, -2), usage_error);
  CHECK_THROWS_AS(narrow.insert_or_assign(0, i64{1} << 32), usage_error);
  expect("rows", narrow.entries().rows, {0, 1});

  const sorted_index<i64> wide(test_device(), {-1});
  CHECK(wide.find(-1) == 0);
  CHECK_THROWS_AS(wide.find(~std::uint64_t{0}), usage_error);

  const btree<float> floats(test_device(), {0x1p24F, -0x1p63F, 0.F});
  expect("floats",
         {floats.find(1 << 24), floats.find(std::numeric_limits<i64>::min()), floats.find(0)},
         {0, 1, 2});
  CHECK_THROWS_AS(floats.find((1 << 24) + 1), usage_error);
  CHECK_THROWS_AS(floats.find(std::numeric_limits<i64>::max()), usage_error);
}

}  // namespace copse::test

// Where SVM is dear, memory moves into it only when something needs its address.

#include <algorithm>
#include <cstdint>
#include <vector>

#include <copse/copse.hpp>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "memory/dear_svm.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/vendor.hpp"

namespace copse::test {
namespace {

constexpr const char* placement_kernels = R"(
    #include <copse/device.h>
    kernel void twice(global uint* values, global const uint* others) {
      values[get_global_id(0)] = 2 * others[get_global_id(0)];
    }
    kernel void note_address(global const uint* values, global ulong* address) {
      *address = (ulong)values;
    }
    kernel void rank(global const copse_sorted_index_u32* index, global uint* keys) {
      keys[get_global_id(0)] = copse_sorted_index_u32_lower_bound(index, keys[get_global_id(0)]);
    })";

kernel kernel_named(const context& device, const char* name, bool plain_arguments) {
  return {program(device, placement_kernels, {.plain_arguments = plain_arguments}), name};
}

TEST_CASE("where SVM is cheap, memory starts in it") {
  const bool cheap = !detail::made_by_nvidia(test_device().device().native);
  const std::size_t before = strict::held().allocations;
  const context device(test_device().device());
  const number_array values(device, 10);
  CHECK(strict::held().allocations - before == (cheap ? 1U : 0U));
}

TEST_CASE_METHOD(dear_svm, "library calls on arrays move nothing") {
  number_array values(device, counting(1000));
  values.append(counting(9000, 1000));
  values.append(values);
  values.resize(10'000);
  CHECK(values.clone().to_vector() == counting(10'000));
  CHECK(gather(values, number_array(device, {5, 7}), 0U).to_vector() == numbers{5, 7});
  CHECK(gather(values, {9, npos}, 1U) == numbers{9, 1});

  map<std::uint32_t, std::uint32_t> lookup(device, values, values);
  lookup.erase(counting(9000));
  CHECK(lookup.clone().find({8999, 9000}, 0) == numbers{0, 9000});
  CHECK(moves() == 0);
}

TEMPLATE_TEST_CASE("library calls on an index move nothing, and a single key moves it once", "",
                   sorted_index<std::uint32_t>, hash_table<std::uint32_t>, btree<std::uint32_t>) {
  const dear_svm dear;
  const scratch_folder folder;
  const number_array keys(dear.device, counting(3000));
  TestType index(dear.device, keys, counting(3000, 1));
  if constexpr (requires { index.erase(keys); }) {
    CHECK(index.insert(number_array(dear.device, {5000, 5001}), {1, 2}) == 2);
    CHECK(index.insert(counting(9000), counting(9000, 1)) == 5998);
    CHECK(index.erase(counting(6000, 3000)) == 6000);
  }
  if constexpr (requires { index.range(keys, keys); }) {
    CHECK(index.range(keys, keys).rows.to_vector() == counting(3000, 1));
  }
  index.verify();
  index.save(folder / "index");
  CHECK(TestType::load(dear.device, folder / "index").clone().entries().keys == counting(3000));
  CHECK(index.find(keys).to_vector() == counting(3000, 1));
  CHECK(index.find(counting(3000)) == counting(3000, 1));
  CHECK(dear.moves() == 0);

  CHECK(index.find(7) == 8);
  CHECK(index.find(keys).to_vector() == counting(3000, 1));
  CHECK(index.find(8) == 9);
  index.verify();
  CHECK(dear.moves() == 1);
}

TEST_CASE_METHOD(dear_svm, "a guard and a kernel see one address, whichever moves the array") {
  const number_array values(device, counting(100));
  array<std::uint64_t> noted(device, 1);
  if (GENERATE(false, true)) {
    CHECK(values.read()[99] == 99);
  }
  kernel_named(device, "note_address", false)(ndrange{1}, values, noted);
  CHECK(moves() == 2);
  CHECK(noted.to_vector()[0] == reinterpret_cast<std::uintptr_t>(values.read().data()));
  CHECK(values.to_vector() == counting(100));
  CHECK(moves() == 2);
}

TEST_CASE_METHOD(dear_svm, "an array that has moved grows in SVM, and mixes with plain ones") {
  array<std::uint8_t> moved(device, {1, 2, 3});
  moved.write()[0] = 9;
  array<std::uint8_t> plain(device, {4});
  moved.append(plain);
  plain.append(moved);
  moved.resize(1000);
  const std::size_t copies = strict::launches_of("copy_units");
  CHECK(moved.read()[3] == 4);
  CHECK(strict::launches_of("copy_units") == copies);
  CHECK(plain.to_vector() == std::vector<std::uint8_t>{4, 9, 2, 3, 4});
}

TEST_CASE_METHOD(dear_svm, "plain arguments and indexes stay where they are for a kernel") {
  number_array values(device, counting(4));
  const sorted_index<std::uint32_t> index(device, {0, 2, 4});
  const kernel twice = kernel_named(device, "twice", true);
  twice(ndrange{4}, values.slice(0, 4), values);
  kernel_named(device, "rank", true)(ndrange{4}, index, values);
  CHECK(values.to_vector() == numbers{0, 1, 2, 3});
  CHECK(moves() == 0);

  // OpenCL cannot point into a plain buffer.
  twice(ndrange{2}, values, values.slice(2, 2));
  CHECK(moves() == 1);
  kernel_named(device, "rank", false)(ndrange{4}, index, values);
  CHECK(values.to_vector() == numbers{2, 3, 1, 2});
  CHECK(moves() == 1);
}

TEST_CASE_METHOD(dear_svm, "a launch that moves an array does not wait") {
  const number_kernels kernels(device);
  number_array values(device, counting(300));
  gate held(device);
  held.hold_queue();
  const event added = kernels.add(values, 1);
  CHECK(moves() == 1);
  CHECK_FALSE(added.done());
  held.open();
  CHECK(values.to_vector() == counting(300, 1));
}

TEST_CASE_METHOD(dear_svm, "a move that finds no room changes nothing") {
  const number_kernels kernels(device);
  number_array values(device, counting(300));
  hash_table<std::uint32_t> table(device, values);
  {
    const strict::scoped_fault full(strict::fault::allocation, 1, true);
    CHECK_THROWS_AS(values.write(), out_of_memory);
    CHECK_THROWS_AS(kernels.add(values, 1), out_of_memory);
    CHECK_THROWS_AS(table.find(1), out_of_memory);
    CHECK_THROWS_AS(table.erase(1), out_of_memory);
  }
  CHECK(table.find(values).to_vector() == counting(300));
  CHECK(moves() == 0);
  CHECK(table.find(values.read()[1]) == 1);
}

TEST_CASE("a plain array grows with zeros beyond the reach of the driver's fills") {
  const dear_svm dear;
  const scoped_tuning tuned(dear.device);
  tuned->fill_reach_bytes = 100;
  std::vector<std::uint8_t> expected(3001, 7);
  array<std::uint8_t> bytes(dear.device, expected);
  for (const std::size_t size : {2900U, 2950U, 150U, 3000U, 3U, 2999U}) {
    bytes.resize(size);
    expected.resize(size);
    CHECK(bytes.to_vector() == expected);
  }
  CHECK(dear.moves() == 0);
}

TEST_CASE("a sorted index larger than one allocation lies in several, in SVM") {
  static_cast<void>(test_device());  // So that it does not take the pose.
  strict::pose tight = strict::current_pose();
  tight.max_allocation = std::size_t{1} << 20;
  const strict::scoped_pose posed(tight);
  const dear_svm dear;
  numbers keys = counting(65'000);
  std::ranges::reverse(keys);
  const sorted_index<std::uint32_t> index(dear.device, keys);
  CHECK(index.bytes() > tight.max_allocation);
  CHECK(dear.moves() == 3);

  index.verify();
  number_array queries(dear.device, keys);
  CHECK((index.find(queries).to_vector() == counting(keys.size())));
  kernel_named(dear.device, "rank", true)(ndrange{keys.size()}, index, queries);
  CHECK((queries.to_vector() == keys));
  CHECK(index.find(0) == keys.size() - 1);
}

}  // namespace
}  // namespace copse::test

#include "column/draws.hpp"
#include "harness/catch.hpp"

namespace copse::test::draws {
namespace {

using float_and_long = pair<float, std::int64_t>;

TEMPLATE_TEST_CASE("device_entries gives what entries does", "", sorted_index<float_and_long>,
                   hash_table<float>, btree<std::int64_t>, bst<std::uint32_t>) {
  generator random(15);
  for (const std::size_t count : {0U, 1U, 700U}) {
    auto keys = column_of<typename TestType::key_type>(count, count, random);
    for (const bool in_order : {false, true}) {
      if (in_order) {
        std::ranges::sort(keys, {}, [](auto key) { return comparable(key); });
      }
      const TestType index(test_device(), keys);
      const auto listed = index.device_entries();
      CHECK(same_bits(listed.keys.to_vector(), index.entries().keys));
      CHECK((listed.rows.to_vector() == index.entries().rows));
    }
  }
}

TEST_CASE("a kernel reads a sorted index's key and row at a rank") {
  const kernel list(program(test_device(), R"(
      #include <copse/device.h>
      kernel void list(global const copse_sorted_index_f32_i64* index, global copse_pair_f32_i64* keys, global uint* rows) {
        const uint rank = get_global_id(0);
        keys[rank] = copse_sorted_index_f32_i64_key_at(index, rank);
        rows[rank] = copse_sorted_index_f32_i64_row_at(index, rank);
      })"),
                    "list");
  generator random(16);
  const std::size_t count = GENERATE(0U, 500U);
  const auto given = column_of<float_and_long>(count, count, random);
  const sorted_index<float_and_long> index(test_device(), given,
                                           {.compact = GENERATE(false, true)});
  array<float_and_long> keys(test_device(), count + 1);
  array<row> rows(test_device(), count + 1);
  list(ndrange{count + 1}, index, keys, rows);

  auto expected = reference<float_and_long>(given).entries();
  expected.keys.push_back({0, 0});
  expected.rows.push_back(npos);
  CHECK(same_bits(keys.to_vector(), expected.keys));
  CHECK((rows.to_vector() == expected.rows));
}

}  // namespace
}  // namespace copse::test::draws

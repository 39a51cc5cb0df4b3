#include "algorithms/gather_columns.hpp"
#include "algorithms/take.hpp"
#include "column/plain_columns.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "harness/scoped_layer_tuning.hpp"

namespace copse::test::draws {
namespace {

/// Of any bytes, and of lengths up to the `longest`, which one has.
samples strings_up_to(std::size_t longest, generator& random) {
  samples pool(20);
  for (sample& one : pool) {
    one.key.resize(&one == &pool.front() ? longest : random() % (longest + 1));
    std::ranges::generate(one.key, [&] { return static_cast<char>(random() % 4 * 85); });
  }
  return pool;
}

row_list drawn_rows(std::size_t count, std::size_t size, bool has_gaps, generator& random) {
  row_list rows(count);
  std::ranges::generate(rows, [&] {
    return has_gaps && random() % 6 == 0 ? npos : static_cast<row>(random() % size);
  });
  return rows;
}

void check_taken(const plain_key& table, const row_list& rows) {
  std::vector<column> columns = columns_in(table);
  std::ranges::for_each(columns, [](column& one) { one = one.to_device(); });
  const std::vector<column> taken = detail::take_rows(columns, column(test_device(), rows));
  for (std::size_t i = 0; i < table.size(); ++i) {
    CAPTURE(described(table), i, rows.size());
    CHECK((keys_in(taken[i]) == keys_in(table[i].plain, rows)));
  }
}

TEST_CASE("the rows of many columns on the device are fetched together, also through records") {
  const scoped_layer_tuning<detail::gather_tuning> tuned;
  generator random(235);
  const auto families = type_families();
  const launch_count together("gather_columns");
  const launch_count packed("fetch_records");
  for (std::size_t round = 0; round < 24; ++round) {
    tuned->least_packed_rows = round % 3 == 0 ? SIZE_MAX : 0;
    plain_key table;
    for (std::size_t width = 1 + random() % 12; width != 0; --width) {
      const data_type type = one_of(one_of(families, random), random);
      table.push_back(
          random() % 4 == 0
              ? any_column(type_id::bytes, strings_up_to(14 + random() % 3, random), 2100, random)
              : any_column(type, few_samples(type), 2100, random));
    }
    check_taken(table, drawn_rows(1100 + random() % 200, 2100, round % 2 == 0, random));
  }
  CHECK(together() > 5);
  CHECK(packed() > 10);
}

TEST_CASE("strings on the device are fetched whole across tiles, up to and past the short ones") {
  generator random(236);
  for (const std::size_t longest : {0U, 1U, 8U, 17U, 128U, 129U}) {
    const plain_key table{any_column(type_id::bytes, strings_up_to(longest, random), 90, random)};
    for (const std::size_t count : {0U, 1U, 1025U, longest == 17 ? 17'000U : 256U}) {
      check_taken(table, drawn_rows(count, 90, count % 2 == 1, random));
    }
  }
}

}  // namespace
}  // namespace copse::test::draws

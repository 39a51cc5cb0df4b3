#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <random>
#include <vector>

#include <copse/gather.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"

namespace copse::test {
namespace {

void check_gathered(const char* how, std::size_t bytes, std::size_t values, std::size_t rows,
                    bool right) {
  INFO(how << ": " << rows << " rows of " << values << " values of " << bytes << " bytes");
  CHECK(right);
}

template <std::size_t Bytes>
void check_element_size(std::size_t value_count, std::size_t row_count) {
  using element = std::array<std::uint8_t, Bytes>;
  std::mt19937 random(61);
  std::vector<element> values(value_count + 1);
  for (element& value : values) {
    for (std::uint8_t& byte : value) {
      byte = static_cast<std::uint8_t>(random());
    }
  }
  const element fallback = values.back();
  values.pop_back();

  std::vector<row> rows(row_count);
  std::vector<element> wanted(row_count);
  for (std::size_t i = 0; i < row_count; ++i) {
    // Rows that would wrap round to a valid offset, if it were computed in 32 bits.
    const std::array<std::size_t, 4> outside{npos, value_count, 1U << 31, npos / Bytes + 1};
    rows[i] = static_cast<row>(i % 5 == 4 ? outside[i / 5 % 4] : random() % (value_count + 1));
    wanted[i] = rows[i] < value_count ? values[rows[i]] : fallback;
  }

  const array<element> device_values(test_device(), values);
  const array<row> device_rows(test_device(), rows);
  const auto check = [&](const char* how, const std::vector<element>& got) {
    check_gathered(how, Bytes, value_count, row_count, got == wanted);
  };
  check("all on the host", gather(values, rows, fallback));
  check("values in an array", gather(device_values, rows, fallback));
  check("rows in an array", gather(values, device_rows, fallback).to_vector());
  check("all in arrays", gather(device_values, device_rows, fallback).to_vector());
}

void check_every_element_size(std::size_t value_count, std::size_t row_count) {
  check_element_size<1>(value_count, row_count);
  check_element_size<2>(value_count, row_count);
  check_element_size<3>(value_count, row_count);
  check_element_size<8>(value_count, row_count);
  check_element_size<12>(value_count, row_count);
  check_element_size<32>(value_count, row_count);
}

}  // namespace

TEST_CASE("gather fetches elements of any size, from and for the host or arrays") {
  for (const std::size_t value_count : {0U, 1U, 1000U}) {
    for (const std::size_t row_count : {0U, 1U, 255U, 256U, 257U, 8193U}) {
      check_every_element_size(value_count, row_count);
    }
  }
}

TEST_CASE("gather gives the same when host batches are staged in pieces") {
  const scoped_tuning tuned;
  tuned->search_host_memory = false;
  tuned->staging_bytes = 1000;
  check_every_element_size(777, 2001);
}

TEST_CASE("gather converts the fallback, and gives it for npos and for rows past the end") {
  const array<float> prices(test_device(), {3.F, 1.F, 2.F});
  CHECK(gather(prices, {2, npos, 3, 0}, -1) == std::vector{2.F, -1.F, -1.F, 3.F});
  CHECK(gather(std::list{3.F, 1.F}, std::list<row>{1, 2}, 0) == std::vector{1.F, 0.F});
  CHECK(gather(std::vector{true, false}, {1, 0, 2}, true) == std::vector{false, true, true});
}

TEST_CASE("gather sees no element that an array has room for but does not hold") {
  array<row> values(test_device(), {2, 0, 1, 7});
  values.resize(3);
  CHECK(gather(values, array<row>(test_device(), {3}), 9).to_vector() == std::vector<row>{9});
  CHECK(gather(values, values, 9).to_vector() == std::vector<row>{1, 2, 0});
}

TEST_CASE("gather keeps host values and temporary arrays for as long as it needs them") {
  const std::vector<row> rows(100000, 1);
  std::vector<row> values{4, 5};
  const array<row> from_host = gather(values, array(test_device(), rows), 0);
  const array<row> from_array = gather(array(test_device(), values), array(test_device(), rows), 0);
  values[1] = 6;
  CHECK((from_host.to_vector() == std::vector<row>(rows.size(), 5)));
  CHECK((from_array.to_vector() == std::vector<row>(rows.size(), 5)));
}

TEST_CASE("gather refuses arrays of two contexts, and arrays under a write guard") {
  const context other(test_device().device());
  array<row> values(test_device(), {5, 6});
  const array<row> rows(test_device(), {1});
  CHECK_THROWS_AS(gather(values, array<row>(other, {1}), 0), usage_error);
  {
    const auto reading = values.read();
    CHECK(gather(values, rows, 0).to_vector() == std::vector<row>{6});
  }
  const auto writing = values.write();
  CHECK_THROWS_AS(gather(values, rows, 0), usage_error);
  CHECK_THROWS_AS(gather(rows, values, 0), usage_error);
}

}  // namespace copse::test

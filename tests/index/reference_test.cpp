// The oracle against literal values, and the tests' places against the oracle.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <list>
#include <vector>

#include <copse/reference.hpp>

#include "harness/catch.hpp"
#include "index/shapes.hpp"

namespace copse::test {
namespace {

using literal = std::vector<std::uint32_t>;

/// The ranks of real keys, made from places, under `reference<K>`, and of the places themselves.
template <class K>
bool places_are_in_order() {
  constexpr key_type type = detail::key_type_of<K>();
  random_bits random(41);
  const places positions =
      queries_for(keys_shaped(shape::ends, type, 500, random), type, 2000, random);
  const key_column column(type, positions, random);
  std::vector<K> keys(positions.size());
  std::memcpy(keys.data(), column.at(0), keys.size() * sizeof(K));
  const reference<K> real(keys);
  places sorted = positions;
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (real.lower_bound(keys[i]) !=
        std::lower_bound(sorted.begin(), sorted.end(), positions[i]) - sorted.begin()) {
      return false;
    }
  }
  return true;
}

}  // namespace

TEST_CASE("the reference answers each query by its definition") {
  const reference<std::uint32_t> right({30, 10, 20, 10, 30, 30});
  const literal queries{5, 10, 15, 20, 30, 35};
  CHECK(right.size() == 6);
  CHECK(right.find(queries) == literal{npos, 1, npos, 2, 0, npos});
  CHECK(right.contains(queries) == std::vector<std::uint8_t>{0, 1, 0, 1, 1, 0});
  CHECK(right.floor(queries) == literal{npos, 3, 3, 2, 5, 5});
  CHECK(right.ceiling(queries) == literal{1, 1, 2, 2, 0, npos});
  CHECK(right.lower_bound(queries) == literal{0, 0, 2, 2, 3, 6});
  CHECK(right.upper_bound(queries) == literal{0, 2, 2, 3, 6, 6});
  CHECK(right.count(queries) == literal{0, 2, 0, 1, 3, 0});
  CHECK(right.count_range({10, 11, 30, 0}, {20, 19, 10, 99}) == literal{3, 0, 0, 6});
  CHECK(right.range({10, 30, 20}, {20, 10, 99}) == matches{{0, 3, 3, 7}, {1, 3, 2, 2, 0, 4, 5}});
  CHECK(right.find_all({30, 15, 10}) == matches{{0, 3, 3, 5}, {0, 4, 5, 1, 3}});
  CHECK(right.entries().keys == literal{10, 10, 20, 30, 30, 30});
  CHECK(right.entries().rows == literal{1, 3, 2, 0, 4, 5});
}

TEST_CASE("the reference takes one key, or any host range") {
  const reference<std::uint32_t> right(std::list<std::uint32_t>{30, 10, 20});
  CHECK(right.find(20) == 2);
  CHECK(right.floor(29) == 2);
  CHECK(right.count_range(10, 29) == 2);
  CHECK(right.find(std::list<std::uint32_t>{10, 11}) == literal{1, npos});
  CHECK_THROWS_AS(right.find(-1), usage_error);
}

TEST_CASE("the reference keeps given rows, and distinct() the first of equal keys") {
  const reference<std::uint32_t> right({30, 10, 30, 10}, {9, 8, 2, 1});
  CHECK(right.entries().rows == literal{8, 1, 9, 2});
  CHECK(right.distinct().entries().keys == literal{10, 30});
  CHECK(right.distinct().entries().rows == literal{8, 9});
  CHECK(right.distinct().floor(30) == 9);
}

TEST_CASE("the reference refuses npos as a row, and lists of different lengths") {
  using tested = reference<std::uint32_t>;
  CHECK_THROWS_AS(tested({1, 2}, {0, npos}), usage_error);
  CHECK_THROWS_AS(tested({1, 2}, {0}), usage_error);
  CHECK_THROWS_AS(tested({1, 2}).range({1, 2}, {1}), usage_error);
  CHECK_THROWS_AS(tested({1, 2}).count_range({1}, {1, 2}), usage_error);
}

TEST_CASE("an empty reference misses everything") {
  const reference<std::uint32_t> right(literal{});
  CHECK(right.empty());
  CHECK(right.find(0) == npos);
  CHECK(right.floor(npos) == npos);
  CHECK(right.ceiling(0) == npos);
  CHECK(right.find_all({1}) == matches{{0, 0}, {}});
  CHECK(right.find_all(literal{}) == matches{{0}, {}});
}

TEST_CASE("the reference orders floats as NumPy does") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double nan = std::nan("7");
  const reference<double> right({-nan, 1.0, 0.0, -0.0, -infinity, infinity, nan});
  CHECK(right.entries().rows == literal{4, 2, 3, 1, 5, 0, 6});
  CHECK(right.lower_bound({-0.0, 0.0, nan, infinity}) == literal{1, 1, 5, 4});
  CHECK(right.upper_bound({-0.0, 0.0, nan, infinity}) == literal{3, 3, 7, 5});
  CHECK(right.distinct().size() == 5);
}

TEST_CASE("the reference orders pairs by their first part, then their second") {
  using key = pair<float, std::int64_t>;
  const float nan = std::nanf("");
  const reference<key> right(
      std::vector<key>{{nan, 2}, {0.F, 1}, {-0.F, -1}, {-nan, -2}, {-1.F, 9}});
  CHECK(right.entries().rows == literal{4, 2, 1, 3, 0});
  CHECK(right.find({0.F, -1}) == 2);
  CHECK(right.floor({nan, 0}) == 3);
}

TEST_CASE("the keys that tests make from places are in the order of their places") {
  CHECK(places_are_in_order<std::uint32_t>());
  CHECK(places_are_in_order<std::int32_t>());
  CHECK(places_are_in_order<double>());
  CHECK(places_are_in_order<pair<float, std::int64_t>>());
  CHECK(places_are_in_order<pair<std::uint64_t, float>>());
}

}  // namespace copse::test

#include <numeric>
#include <span>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

template <class... Ts>
row_list plain_argsort(order wanted, const std::vector<Ts>&... columns) {
  row_list rows(std::min({columns.size()...}));
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, [&](row a, row b) {
    return wanted == order::ascending ? key_at(a, columns...) < key_at(b, columns...)
                                      : key_at(b, columns...) < key_at(a, columns...);
  });
  return rows;
}

using mixed_pair = pair<float, std::int64_t>;

TEMPLATE_TEST_CASE("argsort and sorted are stable in both directions", "", std::uint32_t, float,
                   std::int64_t, double, mixed_pair, std::string) {
  const context& device = test_device();
  generator random(2);
  for (const std::size_t count : seams) {
    const order wanted = random() % 2 == 0 ? order::ascending : order::descending;
    CAPTURE(count, wanted);
    const auto values = column_of<TestType>(count, random() % 2 == 0 ? count : count / 8, random);
    const row_list rows = plain_argsort(wanted, values);
    std::vector<TestType> elements;
    for (const row one : rows) {
      elements.push_back(values[one]);
    }
    const auto given = uploaded(values);
    CHECK((argsort(device, values, wanted) == rows));
    CHECK((argsort(device, given, wanted).to_vector() == rows));
    CHECK(same_bits(sorted(device, values, wanted), elements));
    CHECK(same_bits(sorted(device, given, wanted).to_vector(), elements));
    CHECK(same_bits(sorted(device, elements, wanted), elements));
    CHECK(same_bits(given.to_vector(), values));
  }
}

TEST_CASE("a key of several columns sorts by each in turn, wherever they lie") {
  const context& device = test_device();
  const order wanted = GENERATE(order::ascending, order::descending);
  generator random(3);
  const auto names = column_of<std::string>(3000, 12, random);
  const auto years = column_of<std::int32_t>(3000, 5, random);
  const auto prices = column_of<double>(3000, 20, random);
  const strings device_names(device, names);
  CHECK((argsort(device, std::tie(device_names, years, prices), wanted).to_vector() ==
         plain_argsort(wanted, names, years, prices)));
  CHECK((argsort(device, std::tuple(prices, uploaded(years), names), wanted) ==
         plain_argsort(wanted, prices, years, names)));
  CHECK(argsort(device, std::tuple(texts{"ab", "a"}, texts{"c", "bc"})) == row_list{1, 0});
}

TEST_CASE("strings that nearly collide sort as memcmp orders them") {
  const texts twins = near_twins();
  CHECK((sorted(test_device(), texts(twins.rbegin(), twins.rend())) == twins));
  CHECK((sorted(test_device(), twins, order::descending) == texts(twins.rbegin(), twins.rend())));
}

TEST_CASE("a long common part takes few rounds, beside strings that differ at once") {
  generator random(4);
  texts values = column_of<std::string>(200, 200, random);
  const std::string giant(1 << 20, 'g');
  values.insert(values.end(), {giant + "b", giant, giant + "a", giant});
  const launch_count rounds("form_words");
  CHECK((argsort(test_device(), values) == plain_argsort(order::ascending, values)));
  CHECK(rounds() < 20);
}

TEST_CASE("strings of which each starts the next are sorted") {
  texts values;
  for (std::size_t length = 150; length != 0; --length) {
    values.emplace_back(length, '\0');
  }
  CHECK((sorted(test_device(), values) == texts(values.rbegin(), values.rend())));
}

TEST_CASE("columns of unequal length, and too many rows, are refused") {
  const context& device = test_device();
  CHECK_REFUSED(usage_error, argsort(device, std::tuple(row_list(3), texts(2))), "column 1",
                "2 rows", "has 3");
  // No element is read.
  const row one = 0;
  const std::span<const row> too_many(&one, npos);
  CHECK_REFUSED(usage_error, argsort(device, too_many), "4294967295 rows", "4294967294");
  CHECK_REFUSED(usage_error, sorted(device, too_many), "4294967294");
  CHECK_REFUSED(usage_error, where(device, too_many), "4294967294");
  CHECK_REFUSED(usage_error, iota(device, npos), "4294967294");
  CHECK_REFUSED(usage_error, iota(device, -1), "-1");
}

}  // namespace
}  // namespace copse::test::draws

#include "column/draws.hpp"
#include "harness/catch.hpp"

namespace copse::test::draws {
namespace {

TEMPLATE_TEST_CASE("where gives the rows whose flag has any bit", "", bool, std::int8_t,
                   std::uint16_t, std::int32_t, std::uint64_t) {
  generator random(5);
  for (const std::size_t count : seams) {
    for (const std::size_t percent : {0U, 3U, 50U, 100U}) {
      CAPTURE(count, percent);
      std::vector<TestType> flags(count);
      row_list rows;
      for (row i = 0; i < count; ++i) {
        if (random() % 100 < percent) {
          flags[i] = static_cast<TestType>(1ULL << random() % (8 * sizeof(TestType)));
          rows.push_back(i);
        }
      }
      CHECK((where(test_device(), flags) == rows));
      CHECK((where(test_device(), uploaded(flags)).to_vector() == rows));
    }
  }
}

TEST_CASE("iota counts from zero") {
  CHECK(iota(test_device(), 0).empty());
  CHECK(iota(test_device(), 3U).to_vector() == row_list{0, 1, 2});
  CHECK(reduce(test_device(), iota(test_device(), 70'001), sum) == 70'001ULL * 70'000 / 2);
}

// Argument-dependent lookup does not find the library's objects, so a user's function is chosen.
namespace users {
int where(const context& /*device*/, const array<row>& /*flags*/) { return 7; }
}  // namespace users

TEST_CASE("a user's function of the same name is not hidden") {
  using users::where;
  array<row> flags(test_device());
  CHECK(where(test_device(), flags) == 7);
}

}  // namespace
}  // namespace copse::test::draws

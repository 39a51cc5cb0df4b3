#include <numeric>

#include "column/draws.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

template <class T>
using wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;

template <class T>
wide<T> wrapping_sum(wide<T> total, T value) {
  return static_cast<wide<T>>(static_cast<std::uint64_t>(total) +
                              static_cast<std::uint64_t>(wide<T>{value}));
}

template <class T>
constexpr T largest = std::floating_point<T> ? std::numeric_limits<T>::infinity()
                                             : std::numeric_limits<T>::max();
template <class T>
constexpr T least = std::floating_point<T> ? -std::numeric_limits<T>::infinity()
                                           : std::numeric_limits<T>::min();

template <class T>
T smaller(T a, T b) {
  return std::isnan(a) || a < b ? a : b;
}
template <class T>
T greater(T a, T b) {
  return std::isnan(a) || a > b ? a : b;
}

template <class T>
bool same_values(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(a, b, [](T x, T y) { return comparable(x) == comparable(y); });
}

template <class Total, class T, class Combine>
std::vector<Total> plain_by(const row_list& codes, std::size_t groups, const std::vector<T>& values,
                            Total identity, Combine combine) {
  std::vector<Total> totals(groups, identity);
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] < groups) {
      totals[codes[i]] = combine(totals[codes[i]], values[i]);
    }
  }
  return totals;
}

/// Half are of one group, and some of none.
row_list codes_below(std::size_t groups, std::size_t count, generator& random) {
  row_list codes(count);
  for (row& code : codes) {
    const std::uint64_t kind = random() % 16;
    code = static_cast<row>(kind == 0   ? npos
                            : kind == 1 ? random()
                            : kind < 9  ? groups / 3
                                        : random() % (groups + 1));
  }
  return codes;
}

/// From one window with many copies to more windows than one digit numbers.
constexpr std::array<std::size_t, 5> group_counts{0, 1, 37, 40'000, 600'000};

/// Host columns then come in pieces of a few thousand rows.
constexpr std::size_t small_pieces = 30'000;

TEMPLATE_TEST_CASE("integers sum in 64 bits of their own signedness, and unsigned ones wrap", "",
                   std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t) {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = small_pieces;
  generator random(6);
  const auto summable = [&](std::size_t count, std::size_t kinds) {
    auto values = column_of<TestType>(count, kinds, random);
    if constexpr (std::same_as<TestType, std::int64_t>) {
      std::ranges::for_each(values, [](std::int64_t& value) { value /= 20'000; });
    }
    return values;
  };
  for (const std::size_t count : seams) {
    CAPTURE(count);
    const auto values = summable(count, count);
    std::vector<wide<TestType>> sums{0};
    for (const TestType value : values) {
      sums.push_back(wrapping_sum(sums.back(), value));
    }
    CHECK((prefix_sums(device, values) == sums));
    CHECK((prefix_sums(device, uploaded(values)).to_vector() == sums));
    CHECK(reduce(device, values, sum) == sums.back());
    CHECK(reduce(device, uploaded(values), sum) == sums.back());
  }
  const auto values = summable(20'000, 5000);
  for (const std::size_t groups : group_counts) {
    CAPTURE(groups);
    const row_list codes = codes_below(groups, values.size(), random);
    const auto totals = plain_by(codes, groups, values, wide<TestType>{0}, wrapping_sum<TestType>);
    CHECK((reduce_by(device, codes, groups, values, sum) == totals));
    CHECK(
        (reduce_by(device, uploaded(codes), groups, uploaded(values), sum).to_vector() == totals));
  }
}

TEST_CASE("a signed sum is exact up to the limits of 64 bits, and an error past them") {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = small_pieces;
  const std::int64_t limit = GENERATE(INT64_MIN, INT64_MAX);
  for (const std::int64_t count : {1, 2, 511, 512, 2048, 9000}) {
    CAPTURE(limit, count);
    std::vector values(static_cast<std::size_t>(count), limit / count);
    values.back() += limit % count;
    CHECK(reduce(device, values, sum) == limit);
    CHECK(prefix_sums(device, values).back() == limit);
    CHECK(reduce_by(device, row_list(values.size()), 1, values, sum)[0] == limit);
    values.push_back(limit < 0 ? -1 : 1);
    CHECK_REFUSED(overflow_error, reduce(device, values, sum), "int64", "floats");
    CHECK_REFUSED(overflow_error, reduce(device, uploaded(values), sum), "int64");
    CHECK_REFUSED(overflow_error, prefix_sums(device, uploaded(values)), "int64");
    CHECK_REFUSED(overflow_error, reduce_by(device, row_list(values.size()), 1, values, sum),
                  "int64");
    values.push_back(-values.back());
    CHECK(reduce(device, uploaded(values), sum) == limit);
    CHECK_REFUSED(overflow_error, prefix_sums(device, values), "int64");
  }
  // This sum wraps to zero, although that of any tile fits.
  const std::vector steps(std::size_t{1} << 14, (limit < 0 ? -1 : 1) * (std::int64_t{1} << 50));
  CHECK_REFUSED(overflow_error, reduce(device, steps, sum), "int64");
  CHECK_REFUSED(overflow_error, reduce(device, uploaded(steps), sum), "int64");
}

TEST_CASE("a signed sum is tallied exactly only if its values are large enough to overflow") {
  const launch_count tallies("tally_rows");
  CHECK(reduce(test_device(), std::vector<std::int64_t>(9000, -(1LL << 45)), sum) ==
        -9000 * (1LL << 45));
  CHECK(tallies() == 0);
  CHECK(reduce(test_device(), std::vector<std::int64_t>{INT64_MAX, 5, -INT64_MAX}, sum) == 5);
  CHECK(tallies() == 1);
}

TEST_CASE("signed totals that would overflow stay as they were") {
  const context& device = test_device();
  const std::vector<std::int64_t> before{7, INT64_MAX - 1, -3};
  array<std::int64_t> totals(device, before);
  const std::vector<std::int8_t> ones(3, 1);
  CHECK_REFUSED(overflow_error, reduce_by(device, row_list{0, 1, 1}, 5, ones, sum, totals),
                "int64");
  CHECK(totals.to_vector() == before);
  reduce_by(device, row_list{0, 1, 2}, 2, ones, sum, totals);
  CHECK(totals.to_vector() == std::vector<std::int64_t>{8, INT64_MAX, -3});
  // The batch's own sum does not fit.
  reduce_by(device, row_list{1, 1, 3}, 4, std::vector(3, -INT64_MAX), sum, totals);
  CHECK(totals.to_vector() == std::vector<std::int64_t>{8, -INT64_MAX, -3, -INT64_MAX});
}

TEMPLATE_TEST_CASE("minima and maxima keep their type, and a NaN wins", "", std::int8_t,
                   std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float,
                   double) {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = small_pieces;
  generator random(7);
  for (const std::size_t count : seams) {
    CAPTURE(count);
    const auto values = column_of<TestType>(count, count / 50 + 2, random);
    CHECK(same_values<TestType>(
        {reduce(device, values, minimum), reduce(device, uploaded(values), maximum)},
        {std::accumulate(values.begin(), values.end(), largest<TestType>, smaller<TestType>),
         std::accumulate(values.begin(), values.end(), least<TestType>, greater<TestType>)}));
  }
  const auto values = column_of<TestType>(20'000, 5000, random);
  for (const std::size_t groups : group_counts) {
    CAPTURE(groups);
    const row_list codes = codes_below(groups, values.size(), random);
    CHECK(same_values(reduce_by(device, codes, groups, values, minimum),
                      plain_by(codes, groups, values, largest<TestType>, smaller<TestType>)));
    CHECK(same_values(
        reduce_by(device, uploaded(codes), groups, uploaded(values), maximum).to_vector(),
        plain_by(codes, groups, values, least<TestType>, greater<TestType>)));
  }
}

TEMPLATE_TEST_CASE("a group's floats sum to the nearest float, in any order and in any pieces", "",
                   float, double) {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = small_pieces;
  generator random(8);
  // Whole numbers below 2^47, which rise from piece to piece, have exact sums in 64 bits.
  std::vector<TestType> values(20'000);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<TestType>(static_cast<std::int64_t>(random()) >> (60 - i / 500));
  }
  for (const std::size_t groups : group_counts) {
    // The second scale makes the smaller ones denormal.
    const int scale = groups % 2 == 0 ? 9 : std::numeric_limits<TestType>::min_exponent - 20;
    CAPTURE(groups, scale);
    const row_list codes = codes_below(groups, values.size(), random);
    std::vector<TestType> scaled = values;
    for (TestType& value : scaled) {
      value = std::ldexp(value, scale);
    }
    std::vector<TestType> totals;
    for (const std::int64_t exact :
         plain_by(codes, groups, values, std::int64_t{0},
                  [](std::int64_t a, TestType b) { return a + static_cast<std::int64_t>(b); })) {
      totals.push_back(std::ldexp(static_cast<TestType>(exact), scale));
    }
    CHECK(same_bits(reduce_by(device, codes, groups, scaled, sum), totals));
    CHECK(same_bits(reduce_by(device, uploaded(codes), groups, uploaded(scaled), sum).to_vector(),
                    totals));
  }
}

TEMPLATE_TEST_CASE("sums of two floats are those of IEEE 754, with its infinities and NaN", "",
                   float, double) {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = GENERATE(std::size_t{1} << 20, small_pieces);
  generator random(9);
  constexpr std::size_t groups = 4000;
  auto values = column_of<TestType>(2 * groups, 2 * groups, random);
  for (TestType& value : values) {
    value /= random() % 2 == 0 ? 1 : static_cast<TestType>(3 + random() % 5000);
  }
  row_list codes(2 * groups);
  std::ranges::generate(codes, [next = row{0}]() mutable { return next++ % groups; });
  const auto sums = plain_by(codes, groups, values, TestType{0}, std::plus{});
  CHECK(same_values(reduce_by(device, codes, groups, values, sum), sums));
  for (std::size_t i = 0; i < 60; ++i) {
    const std::vector two{values[i], values[groups + i]};
    // A device may flush denormals.
    if (std::fpclassify(sums[i]) != FP_SUBNORMAL) {
      CHECK(same_values<TestType>({reduce(device, two, sum), prefix_sums(device, two)[2]},
                                  {sums[i], sums[i]}));
    }
  }
}

TEMPLATE_TEST_CASE("sums and prefix sums of floats err no more than sums by pairs", "", float,
                   double) {
  const context& device = test_device();
  generator random(10);
  std::vector<TestType> values(300'001);
  std::ranges::generate(values, [&] { return static_cast<TestType>(random() % 1000 + 1) / 7; });
  const std::vector<TestType> sums = prefix_sums(device, values);
  REQUIRE(sums.size() == values.size() + 1);
  long double exact = 0;
  long double lost = 0;
  long double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const long double added = values[i] - lost;
    lost = (exact + added) - exact - added;
    exact += added;
    worst = std::max(worst, std::abs(sums[i + 1] - exact) / exact);
  }
  const long double bound = std::log2(values.size()) * std::numeric_limits<TestType>::epsilon() / 2;
  CHECK(worst <= bound);
  CHECK(std::abs(reduce(device, values, sum) - exact) / exact <= bound);
}

TEST_CASE("ten million floats of 0.1 sum to within a millionth, with the same bits each time") {
  const context& device = test_device();
  const array<float> tenths(device, std::vector(10'000'000, 0.1F));
  const array<row> codes(device, tenths.size());
  const auto all_ways = [&] {
    return std::vector{reduce(device, tenths, sum),
                       reduce_by(device, codes, 1, tenths, sum).to_vector()[0],
                       gather(prefix_sums(device, tenths), {10'000'000}, 0)[0]};
  };
  const std::vector<float> sums = all_ways();
  for (const double total : sums) {
    CHECK(std::abs(total / (1e7 * double{0.1F}) - 1) < 1e-6);
  }
  CHECK(same_bits(sums, all_ways()));
}

TEST_CASE("kernels that are built for one type and operation give the same answers") {
  const context& device = test_device();
  generator random(11);
  const auto values = column_of<std::int16_t>(9000, 9000, random);
  const std::vector<double> reals(values.begin(), values.end());
  const std::vector<std::int64_t> longs(values.begin(), values.end());
  const row_list codes = codes_below(100, values.size(), random);
  const auto all_ways = [&] {
    return std::tuple(reduce(device, values, minimum), prefix_sums(device, values),
                      reduce_by(device, codes, 100, reals, sum), reduce(device, longs, sum),
                      reduce_by(device, codes, 100, longs, sum), prefix_sums(device, longs));
  };
  const auto expected = all_ways();
  const scoped_tuning tuned;
  tuned->fitted_min_queries = 100;
  CHECK((all_ways() == expected));
}

TEST_CASE("count_by counts the rows of each group, and skips codes past the end") {
  generator random(12);
  for (const std::size_t groups : group_counts) {
    const row_list codes = codes_below(groups, 30'000, random);
    const auto counts = plain_by(codes, groups, codes, std::uint64_t{0},
                                 [](std::uint64_t n, row) { return n + 1; });
    CHECK((count_by(test_device(), codes, groups) == counts));
    CHECK((count_by(test_device(), uploaded(codes), groups).to_vector() == counts));
  }
  CHECK(count_by(test_device(), row_list{}, 2) == std::vector<std::uint64_t>{0, 0});
}

TEST_CASE("totals grow with the identity and take in batch after batch") {
  const context& device = test_device();
  array<std::uint64_t> counts(device, {0xFFFFFFFF});
  array<float> sums(device);
  array<std::int8_t> lows(device);
  const auto add = [&](const row_list& codes, std::size_t groups,
                       const std::vector<std::int8_t>& values) {
    count_by(device, codes, groups, counts);
    reduce_by(device, codes, groups, std::vector<float>(values.begin(), values.end()), sum, sums);
    reduce_by(device, codes, groups, values, minimum, lows);
  };
  add({0, 0}, 2, {5, -3});
  add({3, 0, 9}, 5, {4, 1, -9});
  add({3, 0}, 1, {-9, -4});
  CHECK(counts.to_vector() == std::vector<std::uint64_t>{0x100000003, 0, 0, 1, 0});
  CHECK(sums.to_vector() == std::vector<float>{-1, 0, 0, 4, 0});
  CHECK(lows.to_vector() == std::vector<std::int8_t>{-4, 127, 127, 4, 127});
}

TEST_CASE("host columns stream through the reductions in pieces") {
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 4000;
  const row_list ones(10'000, 1);
  const launch_count tallies("tally_rows");
  const launch_count tiles("reduce_tiles");
  CHECK(count_by(test_device(), ones, 2)[1] == ones.size());
  CHECK(reduce(test_device(), ones, sum) == ones.size());
  CHECK(tallies() == 10);
  CHECK(tiles() > 10);
}

TEST_CASE("a reduction by group refuses what does not fit together, and leaves its totals") {
  const context& device = test_device();
  array<row> totals(device, {1, 2});
  CHECK_REFUSED(usage_error, reduce_by(device, row_list(3), 9, row_list(2), maximum, totals),
                "3 codes", "2 values");
  CHECK_REFUSED(usage_error, reduce_by(device, totals, 9, row_list(2), maximum, totals),
                "also an input");
  CHECK_REFUSED(usage_error, count_by(device, row_list(3), 1ULL << 32), "4294967296 groups");
  CHECK_REFUSED(usage_error, count_by(device, row_list(3), -1), "-1");
  const context other(device.device());
  CHECK_REFUSED(usage_error, reduce_by(other, row_list(2), 9, row_list(2), maximum, totals),
                "another");
  CHECK(totals.to_vector() == row_list{1, 2});
}

}  // namespace
}  // namespace copse::test::draws

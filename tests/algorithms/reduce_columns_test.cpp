#include <bit>
#include <optional>

#include "column/draws.hpp"
#include "column/moves.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::statistics {
namespace {

using draws::generator;
using draws::row_list;
__extension__ using whole = __int128;
/// Integers, the digits of decimals, or the bits of floats.
using cells = std::vector<std::optional<whole>>;

constexpr whole two_to(int exponent) { return whole{1} << exponent; }

constexpr whole ten_to(int exponent) { return exponent == 0 ? 1 : 10 * ten_to(exponent - 1); }

template <class T>
cells bits_of(const std::vector<T>& reals) {
  cells bits;
  for (const T real : reals) {
    bits.emplace_back(
        std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(real));
  }
  return bits;
}

cells doubles(const std::vector<double>& reals) { return bits_of(reals); }

whole halves_swapped(whole value) { return value << 64 | static_cast<std::uint64_t>(value >> 64); }

/// On the host. A null's element has every bit set, so that it shows if it is not skipped.
column column_from(const data_type& type, const cells& values,
                   const std::optional<column>& categories = std::nullopt) {
  const detail::key_type elements = detail::stored(type);
  const std::size_t width = detail::bytes_of(elements);
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(values.size() * (width + 1) + 1);
  std::uint8_t* nulls = bytes->data() + values.size() * width;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const whole value =
        width == 16 ? halves_swapped(values[i].value_or(-1)) : values[i].value_or(-1);
    std::memcpy(bytes->data() + i * width, &value, width);
    nulls[i] = values[i] ? 0 : 1;
  }
  const auto part = [&](const void* first, detail::key_type of) {
    return detail::shared_column({{first, nullptr, values.size()}, of}, bytes);
  };
  return detail::make_column(test_device(), type,
                             {part(bytes->data(), elements), part(nulls, detail::mask_type)},
                             categories);
}

cells cells_of(const column& values) {
  using enum detail::scalar;
  const auto [elements, nulls] = detail::host_parts(values);
  const std::size_t width = detail::bytes_of(elements.type);
  const std::array signed_types{i8, i16, i32, i64};
  const std::size_t spare =
      std::ranges::count(signed_types, elements.type.first) != 0 ? 128 - 8 * width : 0;
  cells found(values.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    whole value = 0;
    std::memcpy(&value, static_cast<const std::byte*>(elements.host) + i * width, width);
    if (!nulls || static_cast<const std::uint8_t*>(nulls->host)[i] == 0) {
      found[i] = width == 16 ? halves_swapped(value) : value << spare >> spare;
    }
  }
  return found;
}

bool holds(const column& found, const data_type& type, const cells& expected) {
  return found.type() == type && cells_of(found) == expected;
}

/// The nearest float to a quotient, by long division. The divisor is below 2^126.
template <class T>
T quotient(whole dividend, whole divisor) {
  if (divisor == 0 || dividend == 0) {
    return divisor == 0 ? std::numeric_limits<T>::quiet_NaN() : 0;
  }
  whole digits = (dividend < 0 ? -dividend : dividend) / divisor;
  whole rest = (dividend < 0 ? -dividend : dividend) % divisor;
  int exponent = 0;
  for (; digits < two_to(100); --exponent) {
    digits = 2 * digits + 2 * rest / divisor;
    rest = 2 * rest % divisor;
  }
  const T size = std::ldexp(static_cast<T>(digits | (rest != 0 ? 1 : 0)), exponent);
  return dividend < 0 ? -size : size;
}

struct plain_groups {
  plain_groups(const row_list& codes, std::size_t groups, const cells& values)
      : sums(groups, 0), counts(groups), least(groups), greatest(groups) {
    for (std::size_t i = 0; i < codes.size(); ++i) {
      if (const std::optional<whole> value = values[i]; value && codes[i] < groups) {
        sums[codes[i]] = sums[codes[i]].value_or(0) + *value;
        ++counts[codes[i]];
        least[codes[i]] = std::min(least[codes[i]].value_or(*value), *value);
        greatest[codes[i]] = std::max(greatest[codes[i]].value_or(*value), *value);
      }
    }
  }

  template <class T>
  [[nodiscard]] cells means(int scale = 0) const {
    std::vector<T> each;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      each.push_back(quotient<T>(sums[i].value_or(0), counts[i] * ten_to(scale)));
    }
    return bits_of(each);
  }

  cells sums;
  std::vector<whole> counts;
  cells least;
  cells greatest;
};

/// Of every size from `least` to `most`, and a fifth nulls.
cells drawn(std::size_t count, whole least, whole most, generator& random) {
  cells values(count);
  for (std::optional<whole>& value : values) {
    const whole high = random() >> 1;
    const whole size = (high << 64 | random()) % (most + 1);
    const whole some = random() % 2 == 0 ? size : size >> random() % 64;
    if (random() % 5 != 0) {
      value = least < 0 && random() % 2 == 0 ? -some : some;
    }
  }
  return values;
}

row_list drawn_codes(std::size_t count, std::size_t groups, generator& random) {
  row_list codes(count);
  for (row& code : codes) {
    const std::uint64_t kind = random() % 8;
    code = static_cast<row>(kind == 0 ? npos : kind < 4 ? groups / 2 : random() % (groups + 1));
  }
  return codes;
}

struct exact_type {
  data_type type;
  data_type of_sums;
  whole least;
  whole most;
};

TEST_CASE("columns of exact types have the plain sums, means, minima and maxima") {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 16'000;
  const data_type span = data_type::duration(time_unit::millisecond);
  const std::vector<exact_type> types{
      {type_id::boolean, type_id::int64, 0, 1},
      {type_id::int8, type_id::int64, -127, 127},
      {type_id::uint8, type_id::uint64, 0, 255},
      {type_id::int16, type_id::int64, -32'767, 32'767},
      {type_id::uint16, type_id::uint64, 0, 65'535},
      {type_id::int32, type_id::int64, -INT32_MAX, INT32_MAX},
      {type_id::uint32, type_id::uint64, 0, UINT32_MAX},
      {type_id::int64, type_id::int64, -two_to(52), two_to(52)},
      {type_id::uint64, type_id::uint64, 0, two_to(52)},
      {span, span, -two_to(52), two_to(52)},
      {data_type::decimal(18, 2), data_type::decimal(38, 2), 1 - ten_to(18), ten_to(18) - 1},
      {data_type::decimal(38, 30), data_type::decimal(38, 30), -ten_to(34), ten_to(34)}};
  generator random(21);
  for (const auto& [type, of_sums, least, most] : types) {
    const cells values = drawn(3000, least, most, random);
    const column on_host = column_from(type, values);
    for (const std::size_t groups : {0U, 1U, 37U, 70'000U}) {
      CAPTURE(type.name(), groups);
      const column given = groups == 1 ? on_host.to_device() : on_host;
      const row_list codes = drawn_codes(values.size(), groups, random);
      const plain_groups plain(codes, groups, values);
      CHECK(holds(reduce_by(device, codes, groups, given, sum), of_sums, plain.sums));
      CHECK(holds(reduce_by(device, codes, groups, given, minimum), type, plain.least));
      CHECK(holds(reduce_by(device, codes, groups, given, maximum), type, plain.greatest));
      CHECK((type == span || holds(reduce_by(device, codes, groups, given, mean), type_id::float64,
                                   plain.means<double>(type.scale()))));
    }
    CAPTURE(type.name());
    cells running{0};
    for (const std::optional<whole>& value : values) {
      running.emplace_back(running.back().value_or(0) + value.value_or(0));
    }
    CHECK(holds(prefix_sums(device, on_host), of_sums, running));
    CHECK(holds(reduce(device, on_host, sum), of_sums, {running.back()}));
    CHECK(holds(reduce(device, on_host.to_device().slice(1, values.size() - 1), sum), of_sums,
                {running.back().value_or(0) - values[0].value_or(0)}));
    CHECK(holds(reduce(device, on_host, maximum), type, {std::ranges::max(values)}));
    CHECK(holds(prefix_sums(device, on_host.slice(0, 0)), of_sums, {0}));
    CHECK(holds(reduce(device, on_host.slice(0, 0), sum), of_sums, {0}));
    CHECK(holds(reduce(device, on_host.slice(0, 0), minimum), type, cells(1)));
  }
}

TEMPLATE_TEST_CASE("the mean of a group's floats is rounded once, and nulls are skipped", "", float,
                   double) {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 16'000;
  generator random(22);
  const data_type type = data_type::of<TestType>();
  const auto as_floats = [](cells values) {
    for (std::optional<whole>& value : values) {
      value = value ? bits_of(std::vector{static_cast<TestType>(*value)})[0] : value;
    }
    return values;
  };
  const cells values = drawn(5000, -two_to(24), two_to(24), random);
  const column given = column_from(type, as_floats(values));
  for (const std::size_t groups : {1U, 37U, 70'000U}) {
    CAPTURE(groups);
    const row_list codes = drawn_codes(values.size(), groups, random);
    const plain_groups plain(codes, groups, values);
    CHECK(holds(reduce_by(device, codes, groups, given, mean), type, plain.means<TestType>()));
    CHECK(holds(reduce_by(device, codes, groups, given, sum), type, as_floats(plain.sums)));
    CHECK(holds(reduce_by(device, codes, groups, given, minimum), type, as_floats(plain.least)));
    CHECK(holds(reduce_by(device, codes, groups, given, maximum), type, as_floats(plain.greatest)));
  }
  CHECK(holds(prefix_sums(device, column_from(type, as_floats({3, std::nullopt, -5}))), type,
              as_floats({0, 3, 3, -2})));
}

TEST_CASE("a mean is right where its sum would not fit, and at the ends of the floats") {
  const auto mean_is = [](const data_type& type, const cells& values, double expected) {
    return holds(reduce(test_device(), column_from(type, values), mean), type_id::float64,
                 doubles({expected}));
  };
  using limits = std::numeric_limits<double>;
  const double tiny = limits::denorm_min();
  CHECK(mean_is(type_id::int64, {INT64_MAX, INT64_MAX}, 0x1p63));
  CHECK(mean_is(type_id::int64, cells(5000, INT64_MIN), -0x1p63));
  CHECK(mean_is(type_id::uint64, cells(5000, UINT64_MAX), 0x1p64));
  CHECK(mean_is(type_id::int64, {two_to(53), two_to(53) + 2}, 0x1p53));
  CHECK(mean_is(type_id::int64, {two_to(53), two_to(53) + 2, two_to(53) + 2}, 0x1p53 + 2));
  CHECK(mean_is(data_type::decimal(38, 0), cells(5000, 1 - ten_to(38)), -1e38));
  CHECK(mean_is(data_type::decimal(38, 38), {1, 2, 3}, 2e-38));
  CHECK(mean_is(data_type::decimal(5, 2), {10, -10}, 0));
  CHECK(mean_is(type_id::float64, doubles({1e308, 1e308}), 1e308));
  CHECK(mean_is(type_id::float64, doubles({tiny, 2 * tiny}), 2 * tiny));
  CHECK(mean_is(type_id::float64, doubles({tiny, 0}), 0));
  CHECK(mean_is(type_id::float64, doubles({tiny, tiny, 0}), tiny));
  CHECK(mean_is(type_id::float64, doubles({1, -limits::infinity()}), -limits::infinity()));
  CHECK(mean_is(type_id::float64, doubles({1, limits::quiet_NaN()}), limits::quiet_NaN()));
  CHECK(mean_is(type_id::int8, cells(3), limits::quiet_NaN()));
}

TEST_CASE("a column's sum is exact up to the limits of its type, and an error past them") {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 16'000;
  const data_type span = data_type::duration(time_unit::nanosecond);
  const data_type wide = data_type::decimal(38, 4);
  const std::vector<exact_type> types{{type_id::int64, type_id::int64, INT64_MIN, INT64_MAX},
                                      {type_id::uint64, type_id::uint64, 0, UINT64_MAX},
                                      {span, span, -INT64_MAX, INT64_MAX},
                                      {wide, wide, 1 - ten_to(38), ten_to(38) - 1}};
  for (const exact_type& one : types) {
    for (const whole limit : {one.least, one.most}) {
      if (limit == 0) {
        continue;
      }
      const std::string name = one.type.name();
      CAPTURE(name, limit < 0);
      cells values(3000, limit / 3000);
      values.emplace_back(limit % 3000);
      const column fitting = column_from(one.type, values);
      CHECK(holds(reduce(device, fitting, sum), one.type, {limit}));
      CHECK((cells_of(prefix_sums(device, fitting)).back() == limit));
      values.emplace_back(limit < 0 ? -1 : 1);
      for (const cells& past : {values, cells(2, limit), cells(4, limit), cells(4096, limit)}) {
        const column given = column_from(one.type, past);
        CHECK_REFUSED(overflow_error, reduce(device, given, sum), name, "convert");
        CHECK_REFUSED(overflow_error,
                      reduce_by(device, row_list(past.size(), 69'999), 70'000, given, sum), name);
        CHECK_REFUSED(overflow_error, prefix_sums(device, given), name);
      }
    }
  }
  const cells hours(1'000'000, whole{3} * 3600 * ten_to(9));
  CHECK_REFUSED(overflow_error, reduce(device, column_from(span, hours).to_device(), sum),
                "coarser unit");
  CHECK_REFUSED(overflow_error,
                reduce(device, column_from(type_id::int64, {two_to(62), two_to(62)}), sum),
                "int64");
}

TEST_CASE("a column's sum that fits is right although its partial sums do not fit") {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 16'000;
  generator random(23);
  for (const auto& [type, most] : {std::pair(data_type(type_id::int64), whole{INT64_MAX}),
                                   std::pair(data_type::decimal(38, 0), ten_to(38) - 1)}) {
    for (const std::size_t groups : {1U, 37U, 70'000U}) {
      CAPTURE(type.name(), groups);
      cells values = drawn(3000, 0, most, random);
      row_list codes = drawn_codes(values.size(), groups, random);
      cells sums(groups, 0);
      for (std::size_t i = 0; i < 3000; ++i) {
        values.emplace_back(1 - values[i].value_or(0));
        codes.push_back(codes[i]);
        if (codes[i] < groups) {
          sums[codes[i]] = sums[codes[i]].value_or(0) + 1;
        }
      }
      const column given = column_from(type, values);
      CHECK(holds(reduce_by(device, codes, groups, given, sum), type, sums));
      CHECK(holds(reduce_by(device, codes, groups, given.to_device(), sum), type, sums));
    }
  }
}

TEST_CASE("times and tagged integers have minima and maxima of their own type, but no sum") {
  const context& device = test_device();
  for (const data_type& type :
       {data_type::instant(time_unit::second, "Europe/Oslo"), data_type::date(),
        data_type::time_of_day(time_unit::second), data_type::tagged("period")}) {
    CAPTURE(type.name());
    const column given = column_from(type, {7, std::nullopt, 5, 9});
    CHECK(holds(reduce_by(device, row_list{0, 1, 0, 2}, 3, given, minimum), type,
                {5, std::nullopt, 9}));
    CHECK_REFUSED(type_error, reduce(device, given, sum), "there is no sum of " + type.name());
    CHECK_REFUSED(type_error, prefix_sums(device, given), "there is no sum of");
  }
  const column text = detail::only_nulls(device, type_id::string, 2);
  const column dates = detail::only_nulls(device, data_type::date(), 2);
  CHECK_REFUSED(type_error, reduce(device, dates, mean), "there is no mean of");
  CHECK_REFUSED(type_error, reduce(device, text, mean), "there is no mean of");
}

TEST_CASE("the least and the greatest of a type are values, and not an empty group") {
  const whole most = ten_to(38) - 1;
  for (const exact_type& one :
       std::vector<exact_type>{{type_id::int8, {}, -128, 127},
                               {type_id::uint32, {}, 0, UINT32_MAX},
                               {type_id::int64, {}, INT64_MIN, INT64_MAX},
                               {data_type::decimal(38, 0), {}, -most, most}}) {
    const column given = column_from(one.type, {one.least, one.most});
    for (const auto op : {statistic::minimum, statistic::maximum}) {
      CHECK(holds(reduce_by(test_device(), row_list{0, 2}, 3, given, op), one.type,
                  {one.least, std::nullopt, one.most}));
    }
  }
}

TEST_CASE("an untyped column reduces as floats that are all null") {
  const context& device = test_device();
  const column nothing = detail::only_nulls(device, type_id::null, 2);
  CHECK(holds(reduce(device, nothing, sum), type_id::float64, {0}));
  CHECK(holds(reduce(device, nothing, minimum), type_id::float64, cells(1)));
  CHECK(holds(prefix_sums(device, nothing), type_id::float64, {0, 0, 0}));
  CHECK(holds(count_by(device, nothing, 1), type_id::int64, {0}));
}

TEST_CASE("a category sums by its values, and an ordered one has the order of its categories") {
  const context& device = test_device();
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 16;
  const column categories = column_from(type_id::int16, {30, -10, 20});
  const cells coded{0, 1, std::nullopt, 2, 0, std::nullopt};
  const row_list codes{0, 0, 0, 1, 1, 2};
  const column plain = column_from(data_type::category(type_id::int16), coded, categories);
  const column ordered = column_from(data_type::category(type_id::int16, true), coded, categories);
  CHECK(holds(reduce_by(device, codes, 3, ordered, sum), type_id::int64, {20, 50, 0}));
  CHECK(holds(reduce_by(device, codes, 2, plain, mean), type_id::float64, doubles({10, 25})));
  CHECK(holds(prefix_sums(device, plain), type_id::int64, {0, 30, 20, 20, 40, 70, 70}));
  CHECK(holds(reduce_by(device, codes, 3, plain, minimum), plain.type(), {1, 2, std::nullopt}));
  CHECK(holds(reduce_by(device, codes, 3, ordered, minimum), ordered.type(), {0, 0, std::nullopt}));
  CHECK(holds(reduce(device, ordered, maximum), ordered.type(), {2}));
}

TEST_CASE("codes in a column are any integers, and a null or one out of range is of no group") {
  const context& device = test_device();
  const std::vector<std::int32_t> values{1, 2, 4, 8, 16, 32};
  for (const auto& [type, outside] :
       {std::pair(type_id::int8, whole{-1}), std::pair(type_id::uint32, whole{npos}),
        std::pair(type_id::int64, -two_to(32)), std::pair(type_id::uint64, two_to(32))}) {
    const column codes = column_from(type, {1, outside, std::nullopt, 2, 0, 1});
    CHECK(holds(count_by(device, codes, 2), type_id::int64, {1, 2}));
    CHECK(holds(reduce_by(device, codes.to_device(), 2, values, sum), type_id::int64, {16, 33}));
  }
  const column reals = column_from(type_id::float64, doubles({0, 1}));
  CHECK_REFUSED(type_error, count_by(device, reals, 2), "float64", "must be integers");
  CHECK_REFUSED(usage_error, reduce_by(device, row_list(3), 2, reals, sum), "3 and 2");
  CHECK_REFUSED(usage_error, reduce_by(device, row_list(2), 1ULL << 32, reals, sum), "4294967296");
  CHECK_REFUSED(usage_error, reduce(context(device.device()), reals, sum), "another");
}

TEST_CASE("a host column streams through a reduction in pieces") {
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 4000;
  const launch_count tallies("tally_rows");
  CHECK(holds(reduce(test_device(), column_from(type_id::int32, cells(10'000, 3)), sum),
              type_id::int64, {30'000}));
  CHECK(tallies() == 10);
}

}  // namespace
}  // namespace copse::test::statistics

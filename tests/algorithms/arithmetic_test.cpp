#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "column/plain_columns.hpp"
#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "runtime/refusal.hpp"

namespace copse::test::draws {
namespace {

using row_keys = std::vector<std::optional<std::string>>;
using computation = std::function<column(const column&, const column&)>;

row_keys keys_of_all(const nullable_samples& plain) {
  return keys_in(plain, all_rows(plain.size()));
}

/// With -1 for a null.
std::vector<int> truths_in(const column& flags) { return flags.values<int>(-1).to_vector(); }

bool computes_doubles() { return !strict::current_pose().few_features; }

std::vector<data_type> counted_number_types() {
  std::vector<data_type> types = number_types();
  std::erase_if(types,
                [](const data_type& type) { return is_real(type) || type == type_id::boolean; });
  return types;
}

template <class Right, class KeyAt>
void check_relations(const plain_column& left, const Right& right, KeyAt right_key) {
  const auto check = [&](auto relation) {
    std::vector<int> expected;
    for (std::size_t i = 0; i < left.plain.size(); ++i) {
      const std::optional<sample>& own = left.plain[i];
      const std::optional<sample>& other = right_key(i);
      expected.push_back(own && other ? relation(own->key, other->key) : -1);
    }
    CHECK(truths_in(relation(left.values, right)) == expected);
  };
  check(std::less());
  check(std::less_equal());
  check(std::equal_to());
  check(std::not_equal_to());
  check(std::greater_equal());
  check([](const auto& a, const auto& b) { return b < a; });
}

TEST_CASE("columns and constants of any two types compare by their exact values", "[arithmetic]") {
  generator random(1);
  for (const std::vector<data_type>& family : type_families()) {
    for (const data_type& type : family) {
      const data_type other = one_of(family, random);
      const samples pool = is_textual(type) ? few_samples(type) : awkward_samples(type);
      const samples other_pool = is_textual(type) ? few_samples(other) : awkward_samples(other);
      const plain_column left = any_column(type, pool, 300, random);
      // Each row's partner is the value of the other type that is next to it.
      nullable_samples partners;
      for (const std::optional<sample>& own : left.plain) {
        partners.push_back(own && !is_textual(type) && std::isfinite(own->real) && random() % 4 != 0
                               ? sample_near(other, own->real, static_cast<int>(random() % 3) - 1)
                               : one_of(other_pool, random));
      }
      partners[7].reset();
      const column right = column_with(other, partners);
      INFO(described({left}) << other.name());
      check_relations(
          left, right, [&](std::size_t i) -> auto& { return partners[i]; });
      for (const std::size_t at : {7U, 8U, 9U}) {
        if (!is_real(other) || type.id() != type_id::decimal) {
          check_relations(
              left,
              constant(right.slice(at, 1)), [&](std::size_t) -> auto& { return partners[at]; });
        }
      }
    }
  }
}

TEST_CASE("strings that nearly collide compare and start as their bytes do", "[arithmetic]") {
  generator random(2);
  samples pool;
  for (const std::string& text : near_twins()) {
    pool.push_back({text});
  }
  for (int round = 0; round < 4; ++round) {
    const plain_column left = any_column(type_id::bytes, pool, 100, random);
    const plain_column right = any_column(type_id::bytes, pool, 100, random);
    check_relations(
        left, right.values, [&](std::size_t i) -> auto& { return right.plain[i]; });
    std::vector<int> expected;
    for (std::size_t i = 0; i < left.plain.size(); ++i) {
      const auto [text, prefix] = std::pair(left.plain[i], right.plain[i]);
      expected.push_back(text && prefix ? text->key.starts_with(prefix->key) : -1);
    }
    CHECK(truths_in(starts_with(left.values, right.values)) == expected);
  }
}

/// Nothing if it passes 128 bits.
std::optional<int128> with_more_digits(int128 count, int digits) {
  for (; digits > 0; --digits) {
    if (count > counting(data_type::decimal(38, 0)).most / 10 ||
        count < counting(data_type::decimal(38, 0)).least / 10) {
      return std::nullopt;
    }
    count *= 10;
  }
  return count;
}

struct exact_operator {
  char symbol;
  computation compute;

  /// Nothing for a division by zero, or past 128 bits. Unsigned products wrap there.
  [[nodiscard]] std::optional<int128> plain(int128 a, int128 b, bool wraps) const {
    if (symbol == '/' || symbol == '%') {
      if (b == 0) {
        return std::nullopt;
      }
      const bool crosses = a % b != 0 && (a < 0) != (b < 0);
      return symbol == '/' ? a / b - (crosses ? 1 : 0) : a % b + (crosses ? b : 0);
    }
    int128 result = 0;
    const bool wrapped = symbol == '+'   ? __builtin_add_overflow(a, b, &result)
                         : symbol == '-' ? __builtin_sub_overflow(a, b, &result)
                                         : __builtin_mul_overflow(a, b, &result);
    return wrapped && !wraps ? std::nullopt : std::optional(result);
  }
};

/// Rows that must fail are tried alone, and are nulls among the others.
void check_exact_operator(const exact_operator& wanted, const plain_column& left,
                          const data_type& right_type, nullable_samples right) {
  const data_type type =
      wanted.compute(left.values.slice(0, 0), column_with(right_type, {})).type();
  const counting counts(type);
  const auto aligned = [&](const sample& one, const data_type& own) {
    return with_more_digits(one.count, wanted.symbol == '*' ? 0 : type.scale() - own.scale());
  };
  nullable_samples expected(right.size());
  int failures = 0;
  for (std::size_t i = 0; i < right.size(); ++i) {
    const std::optional<sample> own = left.plain[i];
    const std::optional<sample> other = std::exchange(right[i], std::nullopt);
    const auto a = own ? aligned(*own, left.values.type().values()) : std::nullopt;
    const auto b = other ? aligned(*other, right_type) : std::nullopt;
    if (!a || !b) {
      right[i] = own ? std::nullopt : other;
      continue;
    }
    std::optional<int128> count = wanted.plain(*a, *b, counts.least == 0);
    count = count && counts.least == 0 ? *count & counts.most : count;
    if (count && *count >= counts.least && *count <= counts.most) {
      right[i] = other;
      expected[i] = counts.at(*count);
    } else if (++failures <= 3) {
      const auto alone = [&] {
        return wanted.compute(left.values.slice(i, 1), column_with(right_type, {other}));
      };
      if (*b == 0) {
        CHECK_THROWS_AS(alone(), division_error);
      } else {
        CHECK_THROWS_AS(alone(), overflow_error);
      }
    }
  }
  CHECK(keys_in(wanted.compute(left.values, column_with(right_type, right))) ==
        keys_of_all(expected));
}

TEST_CASE("integers and decimals give exact results, or fail", "[arithmetic]") {
  const std::vector<exact_operator> operators{
      {'+', std::plus()},
      {'-', std::minus()},
      {'*', std::multiplies()},
      {'%', std::modulus()},
      {'/', [](const column& a, const column& b) { return floor_divide(a, b); }}};
  generator random(3);
  for (const data_type& type : counted_number_types()) {
    const plain_column left = any_column(type, awkward_samples(type), 530, random);
    for (const data_type& other : {type, one_of(counted_number_types(), random)}) {
      const nullable_samples right = any_column(other, awkward_samples(other), 530, random).plain;
      const bool of_decimals = type.id() == type_id::decimal || other.id() == type_id::decimal;
      const bool signs_clash = (type == type_id::uint64 && counting(other).least < 0) ||
                               (other == type_id::uint64 && counting(type).least < 0);
      for (const exact_operator& wanted : operators) {
        const bool gives_floats = of_decimals ? wanted.symbol == '/' : signs_clash;
        if (!gives_floats && (wanted.symbol != '*' || type.scale() + other.scale() <= 38)) {
          INFO(described({left}) << wanted.symbol << " " << other.name());
          check_exact_operator(wanted, left, other, right);
        }
      }
    }
  }
}

TEST_CASE("quotients next to an integer are exact at every size", "[arithmetic]") {
  for (const int bits : {30, 50, 51, 52, 53, 62}) {
    std::vector<std::int64_t> dividends;
    std::vector<std::int64_t> quotients;
    const std::int64_t whole = ((std::int64_t{1} << bits) - 2) / 7;
    for (const std::int64_t quotient : {whole, -whole}) {
      dividends.insert(dividends.end(), {7 * quotient - 1, 7 * quotient, 7 * quotient + 1});
      quotients.insert(quotients.end(), {quotient - 1, quotient, quotient});
    }
    const column given(test_device(), dividends);
    CHECK(floor_divide(given, 7).values<std::int64_t>().to_vector() == quotients);
    CHECK((given % -7).values<int>().to_vector() == std::vector{-1, 0, -6, -1, 0, -6});
  }
}

TEST_CASE("a sum of decimals fits even if one of them, aligned, does not", "[arithmetic]") {
  const data_type whole = data_type::decimal(38, 0);
  const data_type tenths = data_type::decimal(38, 1);
  const int128 most = counting(whole).most;
  const column sum = column_with(whole, {counting(whole).at((most + 1) / 100 * 19)}) +
                     column_with(tenths, {counting(tenths).at(-most)});
  CHECK(keys_in(sum) == keys_of_all({counting(tenths).at((most + 1) / 10 * 9 + 1)}));
}

template <class Float>
void check_float_operators(generator& random) {
  const std::vector<Float> a = column_of<Float>(600, 600, random);
  const std::vector<Float> b = column_of<Float>(600, 600, random);
  const auto check = [&](auto compute) {
    nullable_samples expected;
    for (std::size_t i = 0; i < a.size(); ++i) {
      expected.push_back(float_sample(compute(a[i], b[i])));
    }
    CHECK(keys_in(compute(column(test_device(), a), column(test_device(), b))) ==
          keys_of_all(expected));
  };
  check(std::plus());
  check(std::minus());
  check([](const auto& x, const auto& y) { return -x * y * 3; });
  if (computes_doubles()) {
    check(std::divides());
  }
}

TEST_CASE("floats round as the host's do", "[arithmetic]") {
  generator random(4);
  check_float_operators<float>(random);
  const column halves(test_device(), {-7.5F, 7.5F});
  CHECK((halves % 2).values<float>().to_vector() == std::vector{0.5F, 1.5F});
  CHECK(floor_divide(halves, -2).values<float>().to_vector() == std::vector{3.0F, -4.0F});
  if (computes_doubles()) {
    check_float_operators<double>(random);
  }
}

TEST_CASE("a device without doubles compares and moves them, and refuses to compute them",
          "[arithmetic]") {
  strict::pose lesser = strict::current_pose();
  lesser.few_features = true;
  const strict::scoped_pose posed(lesser);
  const context device;
  const column values(device, {-1.5, 0.25});
  CHECK(if_else(values < 0, absolute(values), 7).values<double>().to_vector() ==
        std::vector{1.5, 7.0});
  CHECK_REFUSED(no_device, values + 1, "float64", "float32");
  CHECK_REFUSED(no_device, column(device, {1, 2}) / 2, "float64");
  CHECK_REFUSED(no_device, cast(values, data_type::decimal(9, 2)), "float64");
}

TEST_CASE("a result's type follows from its operands' types", "[arithmetic]") {
  const auto of = [](const std::string& name) {
    return zeros(test_device(), 0, data_type::named(name).value());
  };
  const column price = of("decimal(15, 2)");
  const constant hour(1, data_type::duration(time_unit::hour));
  for (const auto& [result, name] : std::vector<std::pair<column, std::string>>{
           {of("int8") + 1, "int8"},
           {of("int8") + constant(1, type_id::int32), "int32"},
           {of("int8") * of("uint8"), "int16"},
           {of("uint32") - of("int8"), "int64"},
           {of("bool") + of("bool"), "bool"},
           {of("int16") / of("float32"), "float32"},
           {of("float32") * 0.5, "float32"},
           {1 - price, "decimal(16, 2)"},
           {price * constant(105, data_type::decimal(18, 2)), "decimal(18, 4)"},
           {price * (1 - price) * (1 + price), "decimal(38, 6)"},
           {price + of("int32"), "decimal(16, 2)"},
           {of("datetime64[D]") + hour, "datetime64[h]"},
           {hour + of("datetime64[ms, UTC]"), "datetime64[ms, UTC]"},
           {of("datetime64[s, UTC]") - of("datetime64[us, +01:00]"), "timedelta64[us]"},
           {of("time[s]") - of("time[ms]"), "timedelta64[ms]"},
           {floor_divide(of("timedelta64[s]"), hour), "int64"},
           {fill_null(price, 0), "decimal(15, 2)"},
           {if_else(of("bool"), of("uint8"), of("int8")), "int16"}}) {
    CHECK(result.type().name() == name);
  }
  CHECK_REFUSED(type_error, of("str") + 1, "str + int64");
  CHECK_REFUSED(type_error, of("float32") & 1, "float32 & float32");
  CHECK_REFUSED(type_error, of("time[s]") + hour, "time[s] + timedelta64[h]");
  CHECK_REFUSED(type_error, of("decimal(38, 20)") * of("decimal(38, 20)"), "40 digits");
  CHECK_REFUSED(overflow_error, of("uint8") + 256, "256", "uint8");
  CHECK_REFUSED(usage_error, price + arange(test_device(), 1), "lengths 0 and 1");
  CHECK_REFUSED(usage_error, constant(price), "0 rows");
  CHECK_REFUSED(usage_error, constant(100, data_type::decimal(2, 1)), "100");
  CHECK_REFUSED(type_error, constant(1, type_id::float32), "float32");
  CHECK_REFUSED(overflow_error, arange(test_device(), 3, 0, INT64_MAX), "int64");
}

TEST_CASE("a cast between counted types rounds, or fails", "[arithmetic]") {
  generator random(5);
  for (const data_type& from : counted_number_types()) {
    for (int round = 0; round < 3; ++round) {
      const data_type to = one_of(counted_number_types(), random);
      INFO(from.name() << " to " << to.name());
      const counting counts(to);
      const int128 unit = with_more_digits(1, std::min(from.scale() - to.scale(), 37)).value() *
                          (from.scale() - to.scale() == 38 ? 10 : 1);
      nullable_samples fitting;
      nullable_samples beyond;
      nullable_samples expected;
      for (const sample& one : awkward_samples(from)) {
        std::optional<int128> count = with_more_digits(one.count / unit, to.scale() - from.scale());
        const int128 rest = one.count < 0 ? -(one.count % unit) : one.count % unit;
        if (count && to.id() == type_id::decimal &&
            (rest == unit - rest ? *count % 2 != 0 : rest > unit - rest)) {
          *count += one.count < 0 ? -1 : 1;
        }
        const bool fits = count && *count >= counts.least && *count <= counts.most;
        (fits ? fitting : beyond).push_back(one);
        if (fits) {
          expected.push_back(counts.at(*count));
        }
      }
      CHECK(keys_in(cast(column_with(from, fitting), to)) == keys_of_all(expected));
      if (!beyond.empty()) {
        CHECK_THROWS_AS(cast(column_with(from, {one_of(beyond, random)}), to), overflow_error);
      }
    }
  }
}

TEST_CASE("times shift, and round down on both sides of 1970", "[arithmetic]") {
  using counts = std::vector<std::int64_t>;
  const auto counts_in = [](const column& times) {
    return times.values<std::int64_t>().to_vector();
  };
  const column times(test_device(), counts{-61, -60, 59, 60},
                     data_type::instant(time_unit::second));
  const constant minute(1, data_type::duration(time_unit::minute));
  CHECK(counts_in(floor_to(times, minute)) == counts{-120, -60, 0, 60});
  CHECK(counts_in(cast(times, data_type::instant(time_unit::minute))) == counts{-2, -1, 0, 1});
  CHECK(counts_in(times - minute) == counts{-121, -120, -1, 0});
  CHECK(counts_in(times - constant(500, data_type::instant(time_unit::millisecond))) ==
        counts{-61'500, -60'500, 58'500, 59'500});
  const column earliest(test_device(), counts{-INT64_MAX}, data_type::instant(time_unit::second));
  CHECK_THROWS_AS(floor_to(earliest, minute), overflow_error);
  CHECK_THROWS_AS(earliest - constant(1, data_type::duration(time_unit::second)), overflow_error);
}

plain_column any_mask(std::size_t size, std::size_t falses, generator& random) {
  samples pool(falses, counting(type_id::boolean).at(0));
  pool.push_back(counting(type_id::boolean).at(1));
  return any_column(type_id::boolean, pool, size, random);
}

TEST_CASE("logic is three-valued", "[arithmetic]") {
  generator random(6);
  for (const std::size_t size : seams) {
    const plain_column left = any_mask(size, 1, random);
    const plain_column right = any_mask(size, 1, random);
    // In the order false, unknown, true, 'and' is the lesser and 'or' the greater.
    const auto level = [](const std::optional<sample>& flag) {
      return flag ? 2 * static_cast<int>(flag->count) : 1;
    };
    const auto expected = [&](auto combine) {
      std::vector<int> truths;
      for (std::size_t i = 0; i < size; ++i) {
        const int result = combine(level(left.plain[i]), level(right.plain[i]));
        truths.push_back(result == 1 ? -1 : result / 2);
      }
      return truths;
    };
    CHECK(truths_in(left.values & right.values) == expected(std::ranges::min));
    CHECK(truths_in(left.values | right.values) == expected(std::ranges::max));
    CHECK(truths_in(~left.values ^ right.values) ==
          expected([](int a, int b) { return a == 1 || b == 1 ? 1 : (2 - a) ^ b; }));
    CHECK(any_true(left.values) == (std::ranges::count(left.plain, 2, level) != 0));
    CHECK(all_true(left.values) == (std::ranges::count(left.plain, 0, level) == 0));
  }
}

TEST_CASE("choices, filters and strides move the values of any type", "[arithmetic]") {
  generator random(7);
  for (const std::vector<data_type>& family : type_families()) {
    for (const data_type& type : family) {
      const std::size_t size = seams.at(random() % (seams.size() - 2));
      const plain_column one = any_column(type, few_samples(type), size, random);
      const plain_column other = any_column(type, few_samples(type), size, random);
      const plain_column mask = any_mask(size, random() % 3 == 0 ? 30 : 1, random);
      INFO(described({one, other, mask}));
      nullable_samples chosen;
      nullable_samples filled;
      row_list kept;
      row_list strided;
      for (row i = 0; i < size; ++i) {
        const std::optional<sample>& flag = mask.plain[i];
        chosen.push_back(!flag ? flag : flag->count != 0 ? one.plain[i] : other.plain[i]);
        filled.push_back(one.plain[i] ? one.plain[i] : other.plain[i]);
        kept.insert(kept.end(), flag && flag->count != 0 ? 1 : 0, i);
        strided.insert(strided.begin(), (size - 1 - i) % 3 == 0 ? 1 : 0, i);
      }
      CHECK(keys_in(if_else(mask.values, one.values, other.values)) == keys_of_all(chosen));
      CHECK(keys_in(fill_null(one.values, other.values)) == keys_of_all(filled));
      CHECK(keys_in(filter(one.values, mask.values)) == keys_in(one.plain, kept));
      CHECK(keys_in(stride(one.values, size - 1, strided.size(), -3)) ==
            keys_in(one.plain, strided));
    }
  }
  const column numbers = arange(test_device(), 5);
  CHECK_REFUSED(row_error, stride(numbers, 1, 3, 2), "has 5");
  CHECK_REFUSED(row_error, stride(numbers, 1, 2, -2), "has 5");
  CHECK_REFUSED(row_error, filter(numbers, numbers.slice(0, 4) > 1), "4 rows", "has 5");
  CHECK_REFUSED(type_error, filter(numbers, numbers), "bool", "int64");
}

TEST_CASE("long columns are filtered and summed across their tiles", "[arithmetic]") {
  const column numbers = arange(test_device(), 70'001);
  const column kept = filter(numbers, numbers % 3 != 1);
  std::vector<std::int64_t> sums;
  for (std::int64_t number = 0, total = 0; number <= 70'000; ++number) {
    if (number % 3 != 1) {
      sums.push_back(total += number);
    }
  }
  CHECK(running_sums(kept).values<std::int64_t>().to_vector() == sums);
}

TEST_CASE("a sum of floats has the same bits wherever its column lies", "[arithmetic]") {
  generator random(8);
  std::vector<std::optional<double>> gapped(20'000);
  std::vector<double> plain(gapped.size());
  long double exact = 0;
  for (std::size_t i = 0; i < plain.size(); i += 1 + random() % 2) {
    exact += plain[i] = gapped[i].emplace(std::uniform_real_distribution()(random));
  }
  const auto total = [](const column& values) {
    return reduce(test_device(), values, sum).values<double>().to_vector().front();
  };
  const column whole(test_device(), plain);
  CHECK(std::fabs(total(whole) / exact - 1) < 1e-14);
  const scoped_tuning tuned;
  tuned->column_piece_bytes = 100'000;
  CHECK(total(detail::to_host(whole)) == total(whole));
  CHECK(total(column(test_device(), gapped)) == total(whole));
}

TEST_CASE("a new expression on the same types compiles nothing", "[arithmetic]") {
  const column a(test_device(), {3, -4, 5});
  const column price(test_device(), std::vector<std::int64_t>{150, 25, -7},
                     data_type::decimal(15, 2));
  static_cast<void>(filter(price + price, a > 0));
  const strict::scoped_fault no_build(strict::fault::build, 1);
  CHECK(filter(floor_divide(-a * a, 7) % 4, (a <= 3) | (a == 9)).size() == 2);
  CHECK(any_true(if_else(price >= 0.25, price * price, absolute(price)) != 0));
  CHECK_FALSE(no_build.struck());
}

}  // namespace
}  // namespace copse::test::draws

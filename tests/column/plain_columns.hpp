#pragma once

// Seeded `column`s of every type, each with the plain values that answers are checked against.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "column/draws.hpp"
#include "column/moves.hpp"

namespace copse::test::draws {

__extension__ using int128 = __int128;

/// One value of some type.
struct sample {
  /// Of any two that compare, these bytes have the order of the exact values.
  std::string key;
  /// An integer, or the count of a decimal or a time.
  int128 count = 0;
  double real = 0;
};
using samples = std::vector<sample>;
using nullable_samples = std::vector<std::optional<sample>>;

/// The key of a number that is written out, such as "-12.50".
inline std::string key_of_digits(const std::string& text) {
  const bool negative = text[0] == '-';
  std::string digits = text.substr(negative ? 1 : 0);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) {
    return "2";
  }
  std::string key = std::to_string(5000 + point - first) +
                    digits.substr(first, digits.find_last_not_of('0') + 1 - first);
  if (!negative) {
    return "3" + key;
  }
  std::ranges::for_each(key, [](char& digit) { digit = static_cast<char>('0' + '9' - digit); });
  return "1" + key + "~";
}

/// The C library prints every digit of a float exactly.
inline std::string digits_of(double number) {
  std::string text(1400, '\0');
  text.resize(static_cast<std::size_t>(std::snprintf(text.data(), text.size(), "%.1074f", number)));
  return text;
}

inline sample float_sample(double number) {
  return {std::isnan(number)   ? "5"
          : std::isinf(number) ? (number < 0 ? "0" : "4")
                               : key_of_digits(digits_of(number)),
          0, number};
}

/// A type whose values are counts from `least` to `most`, each worth `factor` / 10^`scale`.
struct counting {
  explicit counting(const data_type& type) {
    const std::string name = type.name();
    if (type.id() == type_id::decimal) {
      most = 1;
      for (int digit = 0; digit < type.precision(); ++digit) {
        most *= 10;
      }
      least = -(most -= 1);
      scale = static_cast<std::size_t>(type.scale());
    } else if (type.id() == type_id::boolean) {
      least = 0;
      most = 1;
    } else if (name.starts_with("uint")) {
      least = 0;
      most = (int128{1} << std::stoi(name.substr(4))) - 1;
    } else if (name.starts_with("int")) {
      least = -(int128{1} << (std::stoi(name.substr(3)) - 1));
      most = -least - 1;
    } else if (type.unit() >= time_unit::second) {
      scale = 3 * (static_cast<std::size_t>(type.unit()) - std::size_t{5});
    } else {
      factor = std::array{1, 604800, 86400, 3600, 60}.at(static_cast<std::size_t>(type.unit()));
    }
  }

  [[nodiscard]] sample at(int128 count) const {
    count = std::clamp(count, least, most);
    std::string text;
    for (int128 rest = (count < 0 ? -count : count) * factor; rest != 0 || text.size() <= scale;
         rest /= 10) {
      text.insert(text.begin(), static_cast<char>('0' + rest % 10));
    }
    text.insert(text.size() - scale, 1, '.');
    text.insert(0, count < 0 ? 1 : 0, '-');
    return {key_of_digits(text), count, std::strtod(text.c_str(), nullptr)};
  }

  /// Towards zero, or far beyond the ends.
  [[nodiscard]] int128 count_near(double number) const {
    const std::string text = digits_of(std::fabs(number));
    const std::size_t point = text.find('.');
    int128 count = 0;
    for (const char digit : text.substr(0, point) + text.substr(point + 1, scale)) {
      count = count > (most * factor) / 10 + 1 ? count : count * 10 + (digit - '0');
    }
    return (number < 0 ? -count : count) / factor;
  }

  int128 least = INT64_MIN;
  int128 most = INT64_MAX;
  int128 factor = 1;
  std::size_t scale = 0;
};

inline bool is_real(const data_type& type) { return type.name().starts_with("float"); }

inline bool is_textual(const data_type& type) {
  return type.id() >= type_id::string && type.id() <= type_id::text;
}

/// A value of the type that is next to `number`, or the one before or after that.
inline sample sample_near(const data_type& type, double number, int step = 0) {
  if (!is_real(type)) {
    const counting counts(type);
    return counts.at(counts.count_near(number) + step);
  }
  const auto stepped = [&]<class Float>(Float near) {
    return step == 0 ? near : std::nextafter(near, static_cast<Float>(step) * Float{INFINITY});
  };
  const double largest = std::numeric_limits<float>::max();
  return float_sample(type.id() == type_id::float64
                          ? stepped(number)
                          : stepped(static_cast<float>(std::clamp(number, -largest, largest))));
}

/// The values around the ends of all types, and around some that only a few types have.
inline samples awkward_samples(const data_type& type) {
  samples all;
  for (const double number : {0.0,
                              5e-324,
                              1e-45,
                              1e-38,
                              0x1p-38,
                              1e-18,
                              0x1p-18,
                              0.1,
                              double{0.1F},
                              0.25,
                              1.0,
                              2.5,
                              128.0,
                              256.0,
                              0x1p15,
                              0x1p16,
                              86400.0,
                              1e5,
                              0x1p24,
                              0x1p31,
                              0x1p32,
                              1e10,
                              0x1p53,
                              1e16,
                              1e18,
                              0x1p63,
                              1e19,
                              0x1p64,
                              1e22,
                              0x1p90,
                              1e28,
                              1e38,
                              0x1p126,
                              0x1p128,
                              1e300,
                              123456.789,
                              0x1.23456789abcdfp70}) {
    for (const int step : {-1, 0, 1}) {
      all.push_back(sample_near(type, number, step));
      all.push_back(sample_near(type, -number, step));
    }
  }
  if (is_real(type)) {
    for (const float special : {INFINITY, -INFINITY, NAN, -NAN}) {
      all.push_back(float_sample(special));
    }
  }
  return all;
}

/// So few that two columns of any types that compare have some in common.
inline samples few_samples(const data_type& type) {
  using namespace std::string_literals;
  samples few;
  if (is_textual(type)) {
    for (const std::string& text : {"ab\0"s, "abc"s, "a\0\0"s, "\xFF\0a"s, ""s, "a"s, "ab"s}) {
      if (type.id() != type_id::fixed_bytes || text.size() == type.width()) {
        few.push_back({text});
      }
    }
    return few;
  }
  for (const double number : {0.0, -0.0, 1.0, -1.0, 2.5, 172800.0, 0x1p64}) {
    few.push_back(sample_near(type, number));
  }
  if (is_real(type)) {
    few.push_back(float_sample(NAN));
  }
  return few;
}

inline std::vector<data_type> number_types() {
  using enum type_id;
  std::vector<data_type> types{boolean, int8,   int16,  int32,   int64,  uint8,
                               uint16,  uint32, uint64, float32, float64};
  for (const auto& [precision, scale] : {std::pair{18, 0},
                                         {9, 4},
                                         {18, 18},
                                         {3, 20},
                                         {19, 0},
                                         {20, 2},
                                         {38, 0},
                                         {38, 10},
                                         {38, 38}}) {
    types.push_back(data_type::decimal(precision, scale));
  }
  return types;
}

inline std::vector<data_type> instant_types() {
  using enum time_unit;
  return {data_type::instant(week),       data_type::date(),
          data_type::instant(second),     data_type::instant(millisecond),
          data_type::instant(nanosecond), data_type::instant(attosecond)};
}

/// The types of each list compare with each other.
inline std::vector<std::vector<data_type>> type_families() {
  return {number_types(),
          number_types(),
          instant_types(),
          {type_id::string, type_id::text},
          {type_id::bytes, data_type::fixed_bytes(3), type_id::text}};
}

template <class T>
T one_of(const std::vector<T>& choices, generator& random) {
  return choices[random() % choices.size()];
}

inline column column_with(const data_type& type, const nullable_samples& values) {
  const auto from = [&](auto element_of) {
    std::vector<std::optional<decltype(element_of(sample()))>> elements(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      elements[i] = values[i] ? std::optional(element_of(*values[i])) : std::nullopt;
    }
    return column(test_device(), elements, type);
  };
  const auto counts = [&]<class T>(T) {
    return from([](const sample& one) { return static_cast<T>(one.count); });
  };
  if (is_textual(type)) {
    return from([](const sample& one) { return one.key; });
  }
  if (type.precision() > 18) {
    return from([](const sample& one) {
      return wide_integer{static_cast<std::int64_t>(one.count >> 64),
                          static_cast<std::uint64_t>(one.count)};
    });
  }
  switch (type.id()) {
    case type_id::float32:
      return from([](const sample& one) { return static_cast<float>(one.real); });
    case type_id::float64:
      return from([](const sample& one) { return one.real; });
    case type_id::boolean:
    case type_id::uint8:
      return counts(std::uint8_t{});
    case type_id::uint16:
      return counts(std::uint16_t{});
    case type_id::uint32:
      return counts(std::uint32_t{});
    case type_id::uint64:
      return counts(std::uint64_t{});
    case type_id::int8:
      return counts(std::int8_t{});
    case type_id::int16:
      return counts(std::int16_t{});
    case type_id::int32:
      return counts(std::int32_t{});
    default:
      return counts(std::int64_t{});
  }
}

struct plain_column {
  column values;
  nullable_samples plain;
};

inline plain_column whole_column(const data_type& type, const samples& pool) {
  const nullable_samples plain(pool.begin(), pool.end());
  return {column_with(type, plain), plain};
}

/// `size` values from the pool. By chance it has nulls, is a category, starts within its memory,
/// and lies on the host.
inline plain_column any_column(const data_type& type, const samples& pool, std::size_t size,
                               generator& random, bool may_have_nulls = true) {
  const std::size_t skipped = random() % 2 * 3;
  const bool has_nulls = may_have_nulls && random() % 3 != 0;
  // The last of these stands for a null.
  nullable_samples choices(pool.begin(), pool.end());
  choices.emplace_back();
  std::vector<std::optional<row>> codes(skipped + size);
  nullable_samples plain(codes.size());
  for (std::size_t i = 0; i < codes.size(); ++i) {
    codes[i] = has_nulls && random() % 5 == 0 ? pool.size() : random() % pool.size();
    plain[i] = choices[codes[i].value_or(0)];
    codes[i] = !plain[i] && i % 2 == 0 ? std::nullopt : codes[i];
  }
  const column whole = random() % 3 == 0 ? column::from_codes(column(test_device(), codes),
                                                              column_with(type, choices))
                                         : column_with(type, plain);
  plain.erase(plain.begin(), plain.end() - static_cast<std::ptrdiff_t>(size));
  return {(random() % 3 == 0 ? detail::to_host(whole) : whole).slice(skipped, size), plain};
}

using plain_key = std::vector<plain_column>;

inline std::vector<column> columns_in(const plain_key& key) {
  std::vector<column> columns;
  for (const plain_column& one : key) {
    columns.push_back(one.values);
  }
  return columns;
}

/// For a failed test's message.
inline std::string described(const plain_key& key) {
  std::string text;
  for (const plain_column& one : key) {
    text += std::to_string(one.plain.size()) + " of " + one.values.type().name() +
            (one.values.on_device() ? "; " : " on the host; ");
  }
  return text;
}

/// The keys of a row's columns, or nothing for those that are null.
inline std::vector<std::optional<std::string>> keys_at(const plain_key& key, std::size_t position) {
  std::vector<std::optional<std::string>> keys;
  for (const plain_column& one : key) {
    const std::optional<sample>& value = one.plain[position];
    keys.push_back(value ? std::optional(value->key) : std::nullopt);
  }
  return keys;
}

inline bool has_null(const std::vector<std::optional<std::string>>& keys) {
  return std::ranges::count(keys, std::optional<std::string>()) != 0;
}

/// What the column holds, in the form of `keys_at`. It reads no order from the library.
inline std::vector<std::optional<std::string>> keys_in(const column& values) {
  const data_type& type = values.type().values();
  std::vector<std::optional<std::string>> keys;
  if (is_textual(type)) {
    const texts each = values.values<std::string>("").to_vector();
    keys.assign(each.begin(), each.end());
  } else if (is_real(type)) {
    for (const double number : values.values<double>(0).to_vector()) {
      keys.emplace_back(float_sample(number).key);
    }
  } else {
    const counting counts(type);
    for (const auto [high, low] : values.values<wide_integer>({}).to_vector()) {
      keys.emplace_back(counts.at(int128{high} * (int128{1} << 64) + low).key);
    }
  }
  for (const row null : where(values.context(), values.is_null()).to_vector()) {
    keys[null].reset();
  }
  return keys;
}

/// The same of the plain values at those rows, with nothing for `npos`.
inline std::vector<std::optional<std::string>> keys_in(const nullable_samples& plain,
                                                       const row_list& rows) {
  std::vector<std::optional<std::string>> keys;
  for (const row at : rows) {
    const std::optional<sample> value = at == npos ? std::nullopt : plain[at];
    keys.push_back(value ? std::optional(value->key) : std::nullopt);
  }
  return keys;
}

inline row_list all_rows(std::size_t count) {
  row_list rows(count);
  std::ranges::generate(rows, [next = row{0}]() mutable { return next++; });
  return rows;
}

}  // namespace copse::test::draws

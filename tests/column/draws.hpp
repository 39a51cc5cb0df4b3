#pragma once

// Seeded columns with awkward values, and the plain order that answers are checked against.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <copse/copse.hpp>

#include "harness/test_device.hpp"

namespace copse::test::draws {

using generator = std::mt19937_64;
using texts = std::vector<std::string>;
using row_list = std::vector<row>;

/// One below, at and above the sizes of words, work-groups and tiles.
inline constexpr std::array<std::size_t, 13> seams{0,  1,   2,   15,  16,   17,  64,
                                                   65, 511, 512, 513, 2048, 4097};

/// Short ones of few bytes, which tie often, among longer ones that share long starts.
inline std::string any_text(generator& random) {
  constexpr std::array<char, 5> bytes{'\0', 'a', 'b', '\x80', '\xFF'};
  constexpr std::array<std::size_t, 8> starts{0, 0, 0, 7, 10, 22, 70, 600};
  std::string text(starts.at(random() % starts.size()), 'p');
  for (std::size_t more = random() % (random() % 2 == 0 ? 4 : 26); more != 0; --more) {
    text += bytes.at(random() % bytes.size());
  }
  return text;
}

template <class T>
T any(generator& random) {
  using limits = std::numeric_limits<T>;
  if constexpr (std::same_as<T, std::string>) {
    return any_text(random);
  } else if constexpr (detail::is_pair<T>) {
    return {any<decltype(T::first)>(random), any<decltype(T::second)>(random)};
  } else if constexpr (std::floating_point<T>) {
    const std::array<T, 9> ends{0,
                                -T{0},
                                limits::infinity(),
                                -limits::infinity(),
                                limits::quiet_NaN(),
                                -limits::quiet_NaN(),
                                limits::denorm_min(),
                                limits::max(),
                                limits::lowest()};
    return random() % 8 == 0 ? ends.at(random() % ends.size())
                             : static_cast<T>(static_cast<std::int32_t>(random())) / 1024;
  } else {
    const std::array<T, 4> ends{0, limits::max(), limits::max() - 1, limits::min()};
    return random() % 8 == 0 ? ends.at(random() % ends.size())
                             : static_cast<T>(random() >> random() % 64);
  }
}

/// `count` values, of which at most `kinds` differ.
template <class T>
std::vector<T> column_of(std::size_t count, std::size_t kinds, generator& random) {
  std::vector<T> pool(std::max<std::size_t>(kinds, 1));
  std::ranges::generate(pool, [&] { return any<T>(random); });
  std::vector<T> values(count);
  std::ranges::generate(values, [&] { return pool[random() % pool.size()]; });
  return values;
}

/// A value whose built-in order is that of keys.
template <class T>
auto comparable(const T& value) {
  if constexpr (detail::is_pair<T>) {
    return std::pair(comparable(value.first), comparable(value.second));
  } else if constexpr (std::floating_point<T>) {
    return std::pair(std::isnan(value), std::isnan(value) ? T{0} : value);
  } else {
    return value;
  }
}

template <class... Ts>
auto key_at(std::size_t position, const std::vector<Ts>&... columns) {
  return std::make_tuple(comparable(columns[position])...);
}

template <class T>
auto uploaded(const std::vector<T>& values, const context& device = test_device()) {
  if constexpr (std::same_as<T, std::string>) {
    return strings(device, values);
  } else {
    return array<T>(device, values);
  }
}

/// Tells the zeros apart, and one NaN from another.
template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  if constexpr (std::floating_point<T>) {
    return a.size() == b.size() &&
           (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
  } else {
    return std::ranges::equal(
        a, b, [](const T& x, const T& y) { return comparable(x) == comparable(y); });
  }
}

/// Strings that a careless comparison takes for one another, in their order.
inline texts near_twins() {
  using namespace std::string_literals;
  const std::string start(10'000, 'x');
  return {""s,          "\0"s,       "a"s,           "a\0"s,  "a\0b"s, "a\0c"s, start,
          start + '\0', start + 'a', start + '\xFF', "\x7F"s, "\x80"s, "\xFF"s};
}

}  // namespace copse::test::draws

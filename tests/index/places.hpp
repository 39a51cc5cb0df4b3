#pragma once

// Tests name a key by its place in the order of its type, so that one compiled test, one
// `reference` and one `std::map` serve every key type. places_test.cpp ties places to real keys.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include <copse/detail/type_name.hpp>
#include <copse/detail/typed_column.hpp>
#include <copse/key.hpp>

#include "runtime/key_type.hpp"

namespace copse::test {

using detail::key_type;
using detail::scalar;

/// For each part of a key, the number of smaller values. A scalar's `second` is 0.
using place = pair<std::uint64_t, std::uint64_t>;
using places = std::vector<place>;
using random_bits = std::mt19937_64;

/// The six scalars, and pairs of every size with each scalar in each position.
inline constexpr std::array<key_type, 12> key_types{{
    {scalar::u32},
    {scalar::i32},
    {scalar::f32},
    {scalar::u64},
    {scalar::i64},
    {scalar::f64},
    {scalar::i32, scalar::f32},
    {scalar::u32, scalar::i64},
    {scalar::f32, scalar::f64},
    {scalar::f64, scalar::i32},
    {scalar::i64, scalar::u32},
    {scalar::u64, scalar::u64},
}};

/// One key type for each width of word that the indexes are compiled for.
inline constexpr std::array<key_type, 3> key_widths{
    {{scalar::u32}, {scalar::i64}, {scalar::u64, scalar::u64}}};

constexpr bool is_float(scalar part) { return part == scalar::f32 || part == scalar::f64; }

constexpr std::uint64_t sign_bit(scalar part) {
  return detail::bytes_of(part) == 4 ? 1ULL << 31 : 1ULL << 63;
}

/// For a float, this is also the bit pattern of infinity.
constexpr std::uint64_t place_of_zero(scalar part) {
  switch (part) {
    case scalar::f32:
      return 0xffULL << 23;
    case scalar::f64:
      return 0x7ffULL << 52;
    case scalar::i32:
    case scalar::i64:
      return sign_bit(part);
    default:
      return 0;
  }
}

/// For a float, the place of NaN.
constexpr std::uint64_t last_place(scalar part) {
  if (part == scalar::none) {
    return 0;
  }
  return is_float(part) ? 2 * place_of_zero(part) + 1 : sign_bit(part) - 1 + sign_bit(part);
}

constexpr place last_place(key_type type) {
  return {last_place(type.first), last_place(type.second)};
}

/// `noise` chooses among the bit patterns of zero and of NaN; 0 gives 0.0 and the quiet NaN.
constexpr std::uint64_t bits_at(scalar part, std::uint64_t position, std::uint64_t noise) {
  const std::uint64_t zero = place_of_zero(part);
  if (!is_float(part)) {
    return position ^ zero;
  }
  const std::uint64_t sign = sign_bit(part);
  if (position == last_place(part)) {
    const std::uint64_t payloads = sign - zero;
    return (noise & sign) | zero | (noise % payloads == 0 ? payloads / 2 : noise % payloads);
  }
  if (position == zero) {
    return noise & sign;
  }
  return position > zero ? position - zero : sign | (zero - position);
}

/// Keys as a user holds them in host memory.
class key_column {
 public:
  /// With garbage in any padding, zeros of both signs, and NaNs of all kinds.
  key_column(key_type type, const places& keys, random_bits& random)
      : key_column(type, keys.size()) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::array<std::uint64_t, 2> garbage{random(), random()};
      std::memcpy(at(i), garbage.data(), detail::bytes_of(type));
      set(i, keys[i], garbage[0]);
    }
  }

  key_column(key_type type, std::size_t size)
      : type_(type), size_(size), bytes_(lead() + size * detail::bytes_of(type)) {}

  template <detail::key K>
  explicit key_column(const std::vector<K>& keys)
      : key_column(detail::key_type_of<K>(), keys.size()) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      std::memcpy(at(i), &keys[i], sizeof(K));
    }
  }

  [[nodiscard]] key_type type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] detail::typed_column on_host() const { return {{at(0), nullptr, size_}, type()}; }
  [[nodiscard]] const std::byte* at(std::size_t i) const { return bytes_.data() + offset(i); }
  std::byte* at(std::size_t i) { return bytes_.data() + offset(i); }

  /// Whether key `i` is `key`, spelt as containers give it back.
  [[nodiscard]] bool holds(std::size_t i, place key) const {
    const std::uint64_t first = bits_at(type_.first, key.first, 0);
    const std::uint64_t second = bits_at(type_.second, key.second, 0);
    return std::memcmp(at(i), &first, detail::bytes_of(type_.first)) == 0 &&
           std::memcmp(at(i) + second_offset(), &second, detail::bytes_of(type_.second)) == 0;
  }

 private:
  /// Keys get no more alignment than their type asks for, as in the middle of a user's vector.
  [[nodiscard]] std::size_t lead() const {
    return detail::bytes_of(type_.first) == 8 || detail::bytes_of(type_.second) == 8 ? 8 : 4;
  }
  [[nodiscard]] std::size_t offset(std::size_t i) const {
    return lead() + i * detail::bytes_of(type_);
  }
  [[nodiscard]] std::size_t second_offset() const { return detail::bytes_of(type_) / 2; }

  void set(std::size_t i, place key, std::uint64_t noise) {
    const std::uint64_t first = bits_at(type_.first, key.first, noise);
    const std::uint64_t second = bits_at(type_.second, key.second, noise * 0x9e3779b97f4a7c15);
    std::memcpy(at(i), &first, detail::bytes_of(type_.first));
    std::memcpy(at(i) + second_offset(), &second, detail::bytes_of(type_.second));
  }

  key_type type_;
  std::size_t size_;
  std::vector<std::byte> bytes_;
};

}  // namespace copse::test

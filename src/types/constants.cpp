#include "types/constants.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <copse/error.hpp>

namespace copse {
namespace detail {
namespace {

// No type has a count so large, and ten times a smaller one can still be tested for overflow.
const auto beyond_counts = static_cast<int128>(power_of_ten(most_digits));

template <class Number>
int side_of(Number value, Number element) {
  return value > element ? 1 : value < element ? -1 : 0;
}

/// These two round towards zero, and stop at `beyond_counts`.
nearby_element times_ratio(nearby_element given, int128 up, int128 down) {
  const int128 count = given.count;
  const int sign = side_of(count, int128{0});
  if (count * sign > beyond_counts / up) {
    return {sign * beyond_counts, sign};
  }
  return {count * up / down, count * up % down != 0 ? sign : given.side};
}

nearby_element times_tens(int128 count, int tens) {
  nearby_element result{count, 0};
  for (int left = std::abs(tens); left > 0; left -= most_digits) {
    const auto power = static_cast<int128>(power_of_ten(std::min(left, most_digits)));
    result = tens > 0 ? times_ratio(result, power, 1) : times_ratio(result, 1, power);
  }
  return result;
}

/// Of a finite number, by its shortest text.
nearby_element decimal_near(double real, int scale) {
  std::array<char, 32> text{};
  const char* const end =
      std::to_chars(text.begin(), text.end(), std::fabs(real), std::chars_format::scientific).ptr;
  const char* at = text.data();
  int128 digits = 0;
  int tens = scale + 1;
  for (; *at != 'e'; ++at) {
    if (*at != '.') {
      digits = digits * 10 + (*at - '0');
      --tens;
    }
  }
  int exponent = 0;
  std::from_chars(at + 2, end, exponent);
  return times_tens(real < 0 ? -digits : digits, tens + (at[1] == '-' ? -exponent : exponent));
}

/// It may lie beyond the type.
nearby_element count_near_value(const single_value& value, const data_type& type) {
  if (is_float(value.type)) {
    if (!(std::fabs(value.real) < 0x1p127)) {
      return value.real < 0 ? nearby_element{-beyond_counts, -1} : nearby_element{beyond_counts, 1};
    }
    return is_decimal(type) ? decimal_near(value.real, type.scale())
                            : nearby_element{static_cast<int128>(value.real),
                                             side_of(value.real, std::trunc(value.real))};
  }
  const int128 count = joined_halves(value.count);
  if (!is_time(type)) {
    return times_tens(count, type.scale() - value.type.scale());
  }
  const auto from = static_cast<int128>(tick_of(value.type.unit()));
  const auto to = static_cast<int128>(tick_of(type.unit()));
  return from > to ? times_ratio({count, 0}, from / to, 1) : times_ratio({count, 0}, 1, to / from);
}

template <class Float, class Bits>
nearby_element float_near_value(const single_value& value) {
  const auto element = [](Float near, int side) {
    return nearby_element{std::bit_cast<Bits>(near), side};
  };
  if (is_float(value.type)) {
    const auto near = static_cast<Float>(value.real);
    return element(near, side_of<double>(value.real, near));
  }
  const int128 count = joined_halves(value.count);
  auto near = static_cast<Float>(count);
  if (value.type.scale() == 0) {
    return element(near, side_of(count, static_cast<int128>(near)));
  }
  const std::string text = fmt::format("{}e-{}", count, value.type.scale());
  std::from_chars(text.data(), text.data() + text.size(), near);
  return element(near, 0);
}

}  // namespace

data_type type_beside(const single_value& value, const data_type& other) {
  const data_type& own = value.type;
  const int128 count = joined_halves(value.count);
  if (own == type_id::null) {
    return other;
  }
  if (!value.weak) {
    return is_decimal(own) ? decimal_for(count, own.scale()) : own;
  }
  if (is_time(own)) {
    const bool may_adapt = are_comparable(own, other) ||
                           (own.id() == type_id::duration && own.unit() != time_unit::month &&
                            family_of(other) == type_family::instant);
    if (!may_adapt || !is_time(other)) {
      return own;
    }
    const data_type adapted = with_unit(own, other.unit());
    return element_near(value, adapted).side == 0 ? adapted : own;
  }
  if (is_float(own)) {
    return is_float(other) ? other : own;
  }
  return is_decimal(other)                      ? decimal_for(count, 0)
         : is_integer(other) || is_float(other) ? other
                                                : own;
}

nearby_element element_near(const single_value& value, const data_type& type) {
  if (is_float(type)) {
    return type == type_id::float32 ? float_near_value<float, std::uint32_t>(value)
                                    : float_near_value<double, std::uint64_t>(value);
  }
  const nearby_element near = count_near_value(value, type);
  const auto [least, most] = limits_of(type);
  const int128 within = std::clamp(near.count, least, most);
  return within == near.count ? near : nearby_element{within, side_of(near.count, within)};
}

int128 element_of_value(const single_value& value, const data_type& type) {
  const nearby_element near = element_near(value, type);
  if (near.side != 0 && !is_float(type)) {
    throw overflow_error(fmt::format(
        "{} is out of the range of {}; convert the column to a type that has it first",
        is_time(type) || value.type.scale() != 0 ? "this " + value.type.name()
                                                 : fmt::to_string(joined_halves(value.count)),
        type.name()));
  }
  return near.count;
}

}  // namespace detail

constant::constant(wide_integer count, const data_type& type)
    : inner_{.type = type, .count = count} {
  using namespace detail;
  if (is_float(type) || is_text(stored(type)) || type == type_id::null ||
      type.id() == type_id::category) {
    throw type_error(fmt::format(
        "a constant of {} is not made from a count; give an integer type, a decimal or a time",
        type.name()));
  }
  const auto [least, most] = limits_of(type);
  if (joined_halves(count) < least || joined_halves(count) > most) {
    throw usage_error(fmt::format("{} has no value with the count {}; give a wider type",
                                  type.name(), joined_halves(count)));
  }
}

}  // namespace copse

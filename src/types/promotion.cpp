#include "types/promotion.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include <copse/error.hpp>

namespace copse::detail {
namespace {

using possible_types = std::optional<operator_types>;

/// Of an integer or a decimal.
data_type as_decimal_type(const data_type& type) {
  return is_decimal(type) ? type : decimal_for(limits_of(type).most, 0);
}

/// With as many digits on either side of the point as either has, and `more` before it.
data_type aligned_decimal(const data_type& one, const data_type& other, int more) {
  const int scale = std::max(one.scale(), other.scale());
  const int whole = std::max(one.precision() - one.scale(), other.precision() - other.scale());
  return data_type::decimal(std::min(whole + more + scale, most_digits), scale);
}

data_type promoted_number(const data_type& one, const data_type& other) {
  using enum type_id;
  if (is_decimal(one) || is_decimal(other)) {
    return is_float(one) || is_float(other)
               ? float64
               : aligned_decimal(as_decimal_type(one), as_decimal_type(other), 0);
  }
  for (const type_id type :
       {boolean, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32}) {
    if (holds_all(type, one) && holds_all(type, other)) {
      return type;
    }
  }
  return float64;
}

operator_types decimal_types(binary_operator wanted, const data_type& left,
                             const data_type& right) {
  using enum binary_operator;
  if (wanted == multiply) {
    const int scale = left.scale() + right.scale();
    if (scale > most_digits) {
      throw type_error(fmt::format(
          "the product of {} and {} has {} digits after the point, but a decimal has at most {}; "
          "convert one to a smaller scale or to floats first",
          left.name(), right.name(), scale, most_digits));
    }
    return {left, right,
            data_type::decimal(std::min(left.precision() + right.precision(), most_digits), scale)};
  }
  if (wanted == divide || wanted == floor_divide) {
    return {left, right, type_id::float64};
  }
  const data_type result = aligned_decimal(left, right, wanted == remainder ? 0 : 1);
  // Near 38 digits, an operand may not fit the type of a result that does.
  return stored(result) == wide_type ? operator_types{left, right, result}
                                     : operator_types{result, result, result};
}

possible_types number_operator_types(binary_operator wanted, const data_type& left,
                                     const data_type& right) {
  using enum binary_operator;
  data_type type = promoted_number(left, right);
  const bool of_flags = type == type_id::boolean;
  if (wanted == bit_and || wanted == bit_or || wanted == bit_xor) {
    return is_integer(type) || of_flags ? possible_types({type, type, type}) : std::nullopt;
  }
  if (is_decimal(type)) {
    return decimal_types(wanted, as_decimal_type(left), as_decimal_type(right));
  }
  if (wanted == divide) {
    type = is_float(type) ? type : type_id::float64;
  } else if (of_flags && wanted == subtract) {
    return std::nullopt;
  } else if (of_flags && (wanted == floor_divide || wanted == remainder)) {
    type = type_id::int8;
  }
  return operator_types{type, type, type};
}

possible_types scaled_duration_types(binary_operator wanted, const data_type& left,
                                     const data_type& right) {
  using enum binary_operator;
  const bool swapped = right.id() == type_id::duration;
  const data_type& duration = swapped ? right : left;
  const data_type& number = swapped ? left : right;
  const bool whole = is_integer(number) || number == type_id::boolean;
  const bool divides = !swapped && (wanted == divide || (wanted == floor_divide && whole));
  if (duration.id() != type_id::duration || (wanted != multiply && !divides)) {
    return std::nullopt;
  }
  const data_type factor = whole ? type_id::int64 : type_id::float64;
  return operator_types{swapped ? factor : left, swapped ? right : factor, duration};
}

possible_types time_operator_types(binary_operator wanted, const data_type& left,
                                   const data_type& right) {
  using enum binary_operator;
  if ((left.unit() == time_unit::month) != (right.unit() == time_unit::month)) {
    return std::nullopt;
  }
  const time_unit unit = std::max(left.unit(), right.unit());
  const auto giving = [&](const data_type& result) {
    return operator_types{with_unit(left, unit), with_unit(right, unit), result};
  };
  if (are_comparable(left, right) && wanted == subtract) {
    return giving(data_type::duration(unit));
  }
  const bool shifts_left = right.id() == type_id::duration && (wanted == add || wanted == subtract);
  const bool shifts_right = left.id() == type_id::duration && wanted == add;
  const data_type& shifted = shifts_left ? left : right;
  if ((shifts_left || shifts_right) && shifted.id() != type_id::time_of_day) {
    return giving(with_unit(shifted, unit));
  }
  if (left.id() != type_id::duration || right.id() != type_id::duration) {
    return std::nullopt;
  }
  return wanted == divide         ? giving(type_id::float64)
         : wanted == floor_divide ? giving(type_id::int64)
         : wanted == remainder    ? giving(data_type::duration(unit))
                                  : possible_types();
}

}  // namespace

count_limits limits_of(const data_type& type) {
  if (is_decimal(type)) {
    const auto most = static_cast<int128>(power_of_ten(type.precision())) - 1;
    return {-most, most};
  }
  if (type == type_id::boolean) {
    return {0, 1};
  }
  const int128 values = int128{1} << 8 * bytes_of(stored(type));
  return is_integer(type) && sum_type(type) == type_id::uint64
             ? count_limits{0, values - 1}
             : count_limits{-values / 2, values / 2 - 1};
}

data_type decimal_for(int128 count, int scale) {
  int digits = 1;
  for (; (count /= 10) != 0; ++digits) {
  }
  return data_type::decimal(digits, scale);
}

data_type with_unit(const data_type& time, time_unit unit) {
  return time.id() == type_id::duration      ? data_type::duration(unit)
         : time.id() == type_id::time_of_day ? data_type::time_of_day(unit)
                                             : data_type::instant(unit, time.zone());
}

data_type promoted(const data_type& one, const data_type& other) {
  if (!are_comparable(one, other)) {
    throw type_error(fmt::format("{} and {} have no type in common; convert one of them",
                                 one.name(), other.name()));
  }
  const bool of_numbers =
      family_of(one) == type_family::number && family_of(other) == type_family::number;
  return of_numbers ? promoted_number(one, other) : types_for_both(one, other).front();
}

operator_types types_of(binary_operator wanted, const data_type& left, const data_type& right) {
  const auto is_number_type = [](const data_type& type) {
    return family_of(type) == type_family::number;
  };
  const possible_types types =
      is_number_type(left) && is_number_type(right)   ? number_operator_types(wanted, left, right)
      : is_number_type(left) || is_number_type(right) ? scaled_duration_types(wanted, left, right)
      : is_time(left) && is_time(right)               ? time_operator_types(wanted, left, right)
                                                      : std::nullopt;
  if (types) {
    return *types;
  }
  const bool zones_differ = wanted == binary_operator::subtract &&
                            family_of(left) == type_family::instant &&
                            family_of(right) == type_family::instant;
  throw type_error(
      fmt::format("there is no {} {} {}; {}", left.name(), symbol_of(wanted), right.name(),
                  zones_differ ? "give both a time zone, or neither"
                  : wanted >= binary_operator::bit_and
                      ? "it takes bool or integers, so put comparisons beside it in parentheses"
                  : family_of(left) == type_family::text && family_of(right) == type_family::text
                      ? "strings can only be compared"
                      : "convert one of them"));
}

std::string_view symbol_of(binary_operator wanted) {
  constexpr std::array<std::string_view, 9> symbols{"+", "-", "*", "/", "//", "%", "&", "|", "^"};
  return symbols.at(static_cast<std::size_t>(wanted));
}

}  // namespace copse::detail

#include "types/rules.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include <copse/error.hpp>

namespace copse::detail {
namespace {

bool is_signed_integer(const data_type& type) {
  const std::array ids{type_id::int8, type_id::int16, type_id::int32, type_id::int64};
  return std::ranges::count(ids, type.id()) != 0;
}

/// Those of an integer's magnitude, or of a float's mantissa.
int bits_of(const data_type& type) {
  if (type.id() == type_id::boolean || is_float(type)) {
    return type.id() == type_id::boolean ? 1 : type.id() == type_id::float32 ? 24 : 53;
  }
  return 8 * static_cast<int>(bytes_of(stored(type))) - (is_signed_integer(type) ? 1 : 0);
}

/// Those before the point, of a decimal or an integer.
int whole_digits(const data_type& type) {
  return type.id() == type_id::decimal
             ? type.precision() - type.scale()
             : static_cast<int>(std::ceil(bits_of(type) * std::log10(2.0)));
}

bool holds_all_numbers(const data_type& wide, const data_type& narrow) {
  if (wide.id() == type_id::decimal) {
    return !is_float(narrow) && wide.scale() >= narrow.scale() &&
           whole_digits(wide) >= whole_digits(narrow);
  }
  const bool keeps_kind =
      is_float(wide) || (!is_float(narrow) && is_signed_integer(wide) >= is_signed_integer(narrow));
  return narrow.id() != type_id::decimal && keeps_kind && bits_of(wide) >= bits_of(narrow);
}

data_type text_for_both(const data_type& one, const data_type& other) {
  for (const type_id id : {type_id::padded_bytes, type_id::string}) {
    if (one.id() == id || other.id() == id) {
      return id;
    }
  }
  return type_id::bytes;
}

}  // namespace

type_family family_of(const data_type& type) {
  switch (type.values().id()) {
    case type_id::null:
      return type_family::null;
    case type_id::instant:
    case type_id::date:
      return type_family::instant;
    case type_id::duration:
      return type_family::duration;
    case type_id::time_of_day:
      return type_family::time_of_day;
    case type_id::tagged:
      return type_family::tagged;
    default:
      return is_text(stored(type.values())) ? type_family::text : type_family::number;
  }
}

bool is_float(const data_type& type) {
  return type.id() == type_id::float32 || type.id() == type_id::float64;
}

bool is_integer(const data_type& type) {
  const std::array ids{type_id::uint8, type_id::uint16, type_id::uint32, type_id::uint64};
  return is_signed_integer(type) || std::ranges::count(ids, type.id()) != 0;
}

bool is_time(const data_type& type) {
  const type_family family = family_of(type);
  return family == type_family::instant || family == type_family::duration ||
         family == type_family::time_of_day;
}

bool are_comparable(const data_type& one, const data_type& other) {
  const data_type& a = one.values();
  const data_type& b = other.values();
  if (family_of(a) != family_of(b)) {
    return a.id() == type_id::null || b.id() == type_id::null;
  }
  if (family_of(a) == type_family::text) {
    return a.id() == type_id::text || b.id() == type_id::text ||
           (a.id() == type_id::string) == (b.id() == type_id::string);
  }
  return family_of(a) == type_family::tagged
             ? a == b
             : a.zone().empty() == b.zone().empty() &&
                   (a.unit() == time_unit::month) == (b.unit() == time_unit::month);
}

void check_comparable(const data_type& one, const data_type& other) {
  if (!are_comparable(one, other)) {
    const bool instants =
        family_of(one) == type_family::instant && family_of(other) == type_family::instant;
    throw type_error(fmt::format("{} cannot be compared with {}{}", one.values().name(),
                                 other.values().name(),
                                 instants ? "; give both a time zone, or neither" : ""));
  }
}

data_type widened(const data_type& type) {
  const data_type& values = type.values();
  return bytes_of(stored(values)) >= 4 ? values
         : is_signed_integer(values)   ? type_id::int32
                                       : type_id::uint32;
}

uint128 power_of_ten(int exponent) {
  uint128 power = 1;
  for (; exponent > 0; --exponent) {
    power *= 10;
  }
  return power;
}

uint128 tick_of(time_unit unit) {
  // Up to the second. Attoseconds are the measure.
  constexpr std::array<std::uint32_t, 5> seconds{1, 604800, 86400, 3600, 60};
  const auto place = static_cast<int>(unit);
  return unit < time_unit::second
             ? seconds.at(static_cast<std::size_t>(place)) * power_of_ten(18)
             : power_of_ten(3 * (static_cast<int>(time_unit::attosecond) - place));
}

bool holds_all(const data_type& wide, const data_type& narrow) {
  if (wide == narrow || narrow.id() == type_id::null || wide.id() == type_id::null) {
    return wide == narrow || narrow.id() == type_id::null;
  }
  if (family_of(wide) == type_family::number) {
    return holds_all_numbers(wide, narrow);
  }
  return family_of(wide) == type_family::text
             ? wide.id() != type_id::fixed_bytes && wide.id() != type_id::padded_bytes
             : wide.unit() == narrow.unit();
}

bool is_stored_as(const data_type& given, const data_type& wanted) {
  if (family_of(wanted) == type_family::text && is_text(stored(given))) {
    return wanted.id() != type_id::padded_bytes || given == wanted;
  }
  return stored(given) == stored(wanted) && given.id() != type_id::category &&
         given.scale() == wanted.scale() && holds_all(wanted, given);
}

std::vector<data_type> types_for_both(const data_type& one, const data_type& other) {
  const data_type& a = one.values();
  const data_type& b = other.values();
  if (a == b || a.id() == type_id::null || b.id() == type_id::null) {
    return {a.id() == type_id::null ? b : a};
  }
  if (family_of(a) == type_family::text) {
    return {text_for_both(a, b)};
  }
  std::vector<data_type> types{a, a.zone().empty() ? b : data_type::instant(b.unit(), a.zone())};
  if (is_time(a)) {
    // The finer unit is the likelier, and a date would drop the time of an instant.
    const bool swaps = a.unit() == b.unit() ? a.id() == type_id::date : a.unit() < b.unit();
    std::rotate(types.begin(), types.begin() + (swaps ? 1 : 0), types.end());
    return types;
  }
  std::stable_partition(types.begin(), types.end(), is_float);
  if ((a.id() == type_id::decimal || b.id() == type_id::decimal) && !is_float(a) && !is_float(b)) {
    const int scale = std::max(a.scale(), b.scale());
    const int digits = std::max(whole_digits(a), whole_digits(b)) + scale;
    types.push_back(data_type::decimal(std::min(digits, most_digits), scale));
  }
  types.insert(types.end(), {type_id::int64, type_id::float64});
  // One that is sure to do needs no trial.
  std::stable_partition(types.begin(), types.end(), [&](const data_type& type) {
    return holds_all(type, a) && holds_all(type, b);
  });
  return types;
}

data_type sum_type(const data_type& type) {
  const data_type& values = type.values();
  if (values.id() == type_id::decimal) {
    return data_type::decimal(most_digits, values.scale());
  }
  if (is_float(values) || values.id() == type_id::duration) {
    return values;
  }
  if (values.id() == type_id::null) {
    return type_id::float64;
  }
  if (family_of(values) != type_family::number) {
    throw type_error(fmt::format("there is no sum of {}", values.name()));
  }
  return is_integer(values) && !is_signed_integer(values) ? type_id::uint64 : type_id::int64;
}

}  // namespace copse::detail

#include <copse/data_type.hpp>

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "types/rules.hpp"

namespace copse {
namespace {

using detail::key_type;
using detail::scalar;

struct plain_type {
  type_id id;
  std::string_view name;
  scalar elements;
};

// Of those with the same elements, the first stands for a typed column.
constexpr std::array<plain_type, 16> plain_types{{
    {type_id::int8, "int8", scalar::i8},
    {type_id::int16, "int16", scalar::i16},
    {type_id::int32, "int32", scalar::i32},
    {type_id::int64, "int64", scalar::i64},
    {type_id::uint8, "uint8", scalar::u8},
    {type_id::uint16, "uint16", scalar::u16},
    {type_id::uint32, "uint32", scalar::u32},
    {type_id::uint64, "uint64", scalar::u64},
    {type_id::float32, "float32", scalar::f32},
    {type_id::float64, "float64", scalar::f64},
    {type_id::text, "text", scalar::text},
    {type_id::string, "str", scalar::text},
    {type_id::bytes, "bytes", scalar::text},
    {type_id::padded_bytes, "padded bytes", scalar::text},
    {type_id::boolean, "bool", scalar::u8},
    {type_id::null, "null", scalar::u8},
}};

// NumPy's, in the order of `time_unit`.
constexpr std::array<std::string_view, 12> unit_names{"M",  "W",  "D",  "h",  "m",  "s",
                                                      "ms", "us", "ns", "ps", "fs", "as"};

void require_type(bool possible, const char* rule) {
  if (!possible) {
    throw type_error(rule);
  }
}

/// What stands between `start` and the last character, if the text has that form.
std::optional<std::string_view> bracketed(std::string_view text, std::string_view start) {
  const char closing = start.back() == '(' ? ')' : ']';
  return text.starts_with(start) && text.ends_with(closing)
             ? std::optional(text.substr(start.size(), text.size() - start.size() - 1))
             : std::nullopt;
}

std::pair<std::string_view, std::string_view> split_at_comma(std::string_view text) {
  const std::size_t comma = text.find(", ");
  return {text.substr(0, comma), comma == std::string_view::npos ? "" : text.substr(comma + 2)};
}

int parameter_in(std::string_view text) {
  int number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

time_unit unit_named(std::string_view name) {
  const auto* found = std::ranges::find(unit_names, name);
  require_type(found != unit_names.end(), "there is no such unit of time");
  return static_cast<time_unit>(found - unit_names.begin());
}

data_type type_like(std::string_view name) {
  if (const auto inner = bracketed(name, "datetime64[")) {
    const auto [unit, zone] = split_at_comma(*inner);
    return data_type::instant(unit_named(unit), std::string(zone));
  }
  if (const auto unit = bracketed(name, "timedelta64[")) {
    return data_type::duration(unit_named(*unit));
  }
  if (const auto unit = bracketed(name, "time[")) {
    return data_type::time_of_day(unit_named(*unit));
  }
  if (const auto inner = bracketed(name, "decimal(")) {
    const auto [precision, scale] = split_at_comma(*inner);
    return data_type::decimal(parameter_in(precision), parameter_in(scale));
  }
  if (const auto width = bracketed(name, "bytes[")) {
    return data_type::fixed_bytes(static_cast<std::size_t>(parameter_in(*width)));
  }
  if (const auto tag = bracketed(name, "tagged[")) {
    return data_type::tagged(std::string(*tag));
  }
  const auto* plain = std::ranges::find(plain_types, name, &plain_type::name);
  return plain != plain_types.end() ? plain->id : type_id::null;
}

}  // namespace

data_type::data_type(type_id plain) : id_(plain) {
  const auto* found = std::ranges::find(plain_types, plain, &plain_type::id);
  require_type(found != plain_types.end(), "this type has parameters; make it with its function");
  inner_ = {found->elements};
}

data_type::data_type(key_type elements) : id_(type_id::tagged), inner_(elements) {
  const auto* found = std::ranges::find(plain_types, elements.first, &plain_type::elements);
  if (elements.second == scalar::none && found != plain_types.end()) {
    id_ = found->id;
  } else {
    tag_ = name_of(elements);
  }
}

data_type data_type::decimal(int precision, int scale) {
  if (precision < 1 || precision > detail::most_digits || scale < 0 ||
      scale > detail::most_digits) {
    throw type_error(fmt::format(
        "a decimal of {0} digits and the scale {1} asked for, but it has from 1 to {2} digits, and "
        "a scale from 0 to {2}",
        precision, scale, detail::most_digits));
  }
  data_type made(type_id::decimal, precision <= detail::most_narrow_digits ? key_type{scalar::i64}
                                                                           : detail::wide_type);
  made.precision_ = precision;
  made.scale_ = scale;
  return made;
}

data_type data_type::instant(time_unit unit, std::string zone) {
  require_type(unit != time_unit::month, "an instant cannot be counted in months; use days");
  data_type made(unit == time_unit::day && zone.empty() ? type_id::date : type_id::instant,
                 {scalar::i64});
  made.unit_ = unit;
  made.zone_ = std::move(zone);
  return made;
}

data_type data_type::date(time_unit unit) {
  require_type(unit == time_unit::day || unit == time_unit::millisecond,
               "a date is counted in days or milliseconds");
  data_type made(type_id::date, {scalar::i64});
  made.unit_ = unit;
  return made;
}

data_type data_type::duration(time_unit unit) {
  data_type made(type_id::duration, {scalar::i64});
  made.unit_ = unit;
  return made;
}

data_type data_type::time_of_day(time_unit unit) {
  require_type(unit >= time_unit::second && unit <= time_unit::nanosecond,
               "a time of day is counted in a unit from seconds to nanoseconds");
  data_type made(type_id::time_of_day, {scalar::i64});
  made.unit_ = unit;
  return made;
}

data_type data_type::fixed_bytes(std::size_t width) {
  require_type(width <= INT32_MAX, "bytes of a fixed width have fewer than 2^31");
  data_type made(type_id::fixed_bytes, {scalar::text});
  made.width_ = width;
  return made;
}

data_type data_type::category(const data_type& values, bool ordered) {
  require_type(values.id() != type_id::category, "categories cannot be categories themselves");
  data_type made(type_id::category, {scalar::u32});
  made.values_ = std::make_shared<data_type>(values);
  made.ordered_ = ordered;
  return made;
}

data_type data_type::tagged(std::string tag) {
  data_type made(type_id::tagged, {scalar::i64});
  made.tag_ = std::move(tag);
  return made;
}

std::string data_type::name() const {
  const std::string_view unit = unit_names.at(static_cast<std::size_t>(unit_));
  switch (id_) {
    case type_id::decimal:
      return fmt::format("decimal({}, {})", precision_, scale_);
    case type_id::instant:
    case type_id::date:
      return fmt::format("datetime64[{}{}{}]", unit, zone_.empty() ? "" : ", ", zone_);
    case type_id::duration:
      return fmt::format("timedelta64[{}]", unit);
    case type_id::time_of_day:
      return fmt::format("time[{}]", unit);
    case type_id::fixed_bytes:
      return fmt::format("bytes[{}]", width_);
    case type_id::category:
      return fmt::format("{}category[{}]", ordered_ ? "ordered " : "", values_->name());
    case type_id::tagged:
      return fmt::format("tagged[{}]", tag_);
    default:
      return std::string(std::ranges::find(plain_types, id_, &plain_type::id)->name);
  }
}

std::optional<data_type> data_type::named(std::string_view name) {
  const auto ordered = bracketed(name, "ordered category[");
  const auto values = ordered ? ordered : bracketed(name, "category[");
  try {
    const data_type found =
        values ? category(type_like(*values), ordered.has_value()) : type_like(name);
    return found.name() == name ? std::optional(found) : std::nullopt;
  } catch (const type_error&) {
    return std::nullopt;
  }
}

}  // namespace copse

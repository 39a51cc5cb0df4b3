// Arithmetic and casts, as steps of the kernels.

#include <copse/arithmetic.hpp>

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include <copse/reduce.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/row_steps.hpp"
#include "column/moves.hpp"

namespace copse {
namespace detail {
namespace {

column relabelled(const column& values, const data_type& type) {
  return make_column(values.context(), type, device_parts(values));
}

term constant_term(const constant& value, const data_type& type) {
  return {stored(type), std::nullopt, element_of_value(internals::of(value), type)};
}

/// NumPy reads the least `int64` among times as NaT.
count_limits result_limits(const data_type& type) {
  if (type.id() == type_id::time_of_day) {
    return {0, static_cast<int128>(tick_of(time_unit::day) / tick_of(type.unit())) - 1};
  }
  const auto [least, most] = limits_of(type);
  return {is_time(type) ? least + 1 : least, most};
}

/// A step whose result has the nulls of its column. It checks the result if given limits.
column stepped(const column& values, copse_step step, const term& right, const data_type& result,
               step_options options = {}) {
  const term left = term_of(values);
  options.mask = left.nulls;
  return make_column(values.context(), result,
                     {row_steps(values).run(step, left, right, result, options), left.nulls});
}

column cast_decimals(const column& values, const data_type& type) {
  const data_type& own = values.type();
  step_options options{.real = is_float(own) || is_float(type), .wide = true};
  if (!is_float(type) && !holds_all(type, own)) {
    options.limits = limits_of(type);
  }
  const int tens = type.scale() - own.scale();
  const auto power = static_cast<int128>(power_of_ten(std::abs(tens)));
  if (options.real) {
    return stepped(values, is_float(type) ? COPSE_TO_FLOAT : COPSE_FROM_FLOAT,
                   constant_term(static_cast<double>(power), type_id::float64), type, options);
  }
  const copse_step step = tens >= 0          ? COPSE_MULTIPLY
                          : is_decimal(type) ? COPSE_ROUNDED_DIVIDE
                                             : COPSE_DIVIDE;
  return stepped(values, step, integer_term(power), type, options);
}

column cast_numbers(const column& values, const data_type& type) {
  const data_type& own = values.type();
  if (is_stored_as(own, type)) {
    return relabelled(values, type);
  }
  if (type == type_id::boolean) {
    return values != 0;
  }
  if (is_decimal(own) || is_decimal(type)) {
    return cast_decimals(values, type);
  }
  if (is_float(type)) {
    return stepped(values, COPSE_MULTIPLY, integer_term(1), type, {.real = true});
  }
  const auto [least, most] = limits_of(type);
  if (is_float(own)) {
    return stepped(values, COPSE_TRUNCATE, integer_term(0), type,
                   {.real = true, .limits = count_limits{least, most}});
  }
  // As the kernel sees them, the upper half of `uint64` is negative.
  const count_limits shared{std::max(least, limits_of(own).least),
                            std::min<int128>(most, INT64_MAX)};
  return stepped(values, COPSE_MULTIPLY, integer_term(1), type,
                 {.limits = holds_all(type, own) ? std::nullopt : std::optional(shared)});
}

column cast_times(const column& values, const data_type& type) {
  const data_type& own = values.type();
  if (type.id() == type_id::date && own.unit() > time_unit::day && type != data_type::date()) {
    return cast_times(cast_times(values, data_type::date()), type);
  }
  if (own.unit() == type.unit()) {
    return relabelled(values, type);
  }
  if (own.unit() > type.unit()) {
    const converted_key coarse = convert(values, type, rounding::floor);
    return make_column(values.context(), type, {coarse.keys, coarse.nulls});
  }
  const uint128 ratio = tick_of(own.unit()) / tick_of(type.unit());
  return stepped(values, COPSE_MULTIPLY, integer_term(static_cast<int128>(ratio)), type,
                 {.wide = ratio > INT64_MAX, .limits = result_limits(type)});
}

/// A column of numbers stays in its own type, if the kernel can widen it as it reads it.
term read_in(const row_steps& rows, const operand& given, const data_type& type) {
  const column* values = std::get_if<column>(&given);
  if (values == nullptr) {
    return rows.term_in(given, type);
  }
  const data_type& own = values->type().values();
  const bool widens = family_of(own) == type_family::number && !is_decimal(own) &&
                      (is_float(type) || (type.scale() == 0 && holds_all(type, own)));
  return rows.term_in(given, widens ? own : type);
}

copse_step step_for(binary_operator wanted) {
  constexpr std::array steps{COPSE_ADD,    COPSE_SUBTRACT,     COPSE_MULTIPLY,
                             COPSE_DIVIDE, COPSE_FLOOR_DIVIDE, COPSE_REMAINDER,
                             COPSE_AND,    COPSE_OR,           COPSE_EXCLUSIVE_OR};
  return steps.at(static_cast<std::size_t>(wanted));
}

/// Whether it can overflow, or divide by zero.
bool may_fail(copse_step step, const data_type& result) {
  if (step == COPSE_DIVIDE || step == COPSE_FLOOR_DIVIDE || step == COPSE_REMAINDER) {
    return true;
  }
  return is_decimal(result) ? result.precision() == most_digits
                            : step <= COPSE_MULTIPLY && limits_of(result).least < 0;
}

/// The type in which the step leaves its results, before they are cast to that of the operator.
data_type working_type(const operator_types& types) {
  const bool scales_by_float = is_float(types.left) != is_float(types.right);
  return scales_by_float ? type_id::float64 : types.result;
}

column_parts computed(const row_steps& rows, copse_step step, term left, term right,
                      const operator_types& types, const data_type& result) {
  if (result == type_id::boolean && step > COPSE_MULTIPLY) {
    return rows.logic(step, left, right);
  }
  step_options options{.real = is_float(result),
                       .wide = is_float(result) && is_decimal(types.left),
                       .mask = rows.united(left.nulls, right.nulls)};
  if (result == type_id::boolean) {
    step = step == COPSE_ADD ? COPSE_OR : COPSE_AND;
  } else if (options.real ? options.wide && step == COPSE_FLOOR_DIVIDE : may_fail(step, result)) {
    options.limits = result_limits(result);
  }
  if ((options.wide || stored(result) == wide_type) && step != COPSE_MULTIPLY) {
    const int scale = std::max(types.left.scale(), types.right.scale());
    left.factor = power_of_ten(scale - types.left.scale());
    right.factor = power_of_ten(scale - types.right.scale());
  }
  return {rows.run(step, left, right, result, options), options.mask};
}

/// Decoded, if its values have a sign.
column signed_values(const column& values, std::string_view what) {
  const data_type& type = values.type().values();
  if (family_of(type) != type_family::number && type.id() != type_id::duration &&
      type != type_id::null) {
    throw type_error(fmt::format("there is no {} of {}", what, type.name()));
  }
  return cast(values, type == type_id::null ? type_id::float64 : type);
}

bool is_offset_from_utc(std::string_view zone) {
  constexpr std::array<std::string_view, 6> none{"", "UTC", "Etc/UTC", "+00:00", "-00:00", "+0000"};
  return std::ranges::find(none, zone) == none.end();
}

int128 sign_bit_of(const data_type& type) { return int128{1} << (8 * bytes_of(stored(type)) - 1); }

/// Only the least value of a signed integer or a duration has no opposite.
step_options opposite_options(const data_type& type) {
  const bool lopsided = !is_decimal(type) && limits_of(type).least < 0;
  return {.limits = lopsided ? std::optional(result_limits(type)) : std::nullopt};
}

}  // namespace

column operate(binary_operator wanted, const operand& left, const operand& right) {
  const row_steps rows = row_steps::of({&left, &right});
  const data_type left_type = operand_type(left, right);
  // A null that is added to an instant stands for a duration.
  const auto is_bare_null = [](const operand& one) {
    return single_value_of(one) != nullptr && single_value_of(one)->type == type_id::null;
  };
  if (left_type == type_id::null ||
      (wanted == binary_operator::add && family_of(left_type) == type_family::instant &&
       (is_bare_null(left) || is_bare_null(right)))) {
    return rows.nulls(left_type);
  }
  const operator_types types = types_of(wanted, left_type, operand_type(right, left));
  const copse_step step = step_for(wanted);
  const data_type working = working_type(types);
  column results = make_column(rows.device(), working,
                               computed(rows, step, read_in(rows, left, types.left),
                                        read_in(rows, right, types.right), types, working));
  if (working == types.result) {
    return results;
  }
  return is_time(types.result) ? stepped(results, COPSE_TRUNCATE, integer_term(0), types.result,
                                         {.real = true, .limits = result_limits(types.result)})
                               : cast(results, types.result);
}

}  // namespace detail

column operator-(const column& values) {
  using namespace detail;
  const column given = signed_values(values, "negative");
  const data_type& type = given.type();
  if (type == type_id::boolean) {
    throw type_error("there is no negative of bool; for the opposite, use ~");
  }
  return is_float(type)
             ? stepped(given, COPSE_EXCLUSIVE_OR, integer_term(sign_bit_of(type)), type)
             : stepped(given, COPSE_MULTIPLY, integer_term(-1), type, opposite_options(type));
}

column absolute(const column& values) {
  using namespace detail;
  const column given = signed_values(values, "absolute value");
  const data_type& type = given.type();
  if (is_float(type)) {
    return stepped(given, COPSE_AND, integer_term(sign_bit_of(type) - 1), type);
  }
  return limits_of(type).least == 0
             ? given
             : stepped(given, COPSE_ABSOLUTE, integer_term(0), type, opposite_options(type));
}

column operator~(const column& values) {
  using namespace detail;
  const data_type& type = values.type().values();
  if (is_integer(type)) {
    return stepped(decoded(values), COPSE_EXCLUSIVE_OR, integer_term(-1), type);
  }
  if (type != type_id::boolean && type != type_id::null) {
    throw type_error(fmt::format("there is no ~ of {}; it takes bool or integers", type.name()));
  }
  const auto [flags, nulls] = device_parts(cast(values, type_id::boolean));
  return make_column(
      values.context(), type_id::boolean,
      {row_steps(values).logic(COPSE_EXCLUSIVE_OR, term_of(flags), integer_term(1)).values, nulls});
}

column cast(const column& values, const data_type& type) {
  using namespace detail;
  const data_type& own = values.type();
  if (own == type) {
    return values.to_device();
  }
  if (own.id() == type_id::category) {
    return cast(decoded(values), type);
  }
  if (type.id() != type_id::category && type != type_id::null) {
    if (own == type_id::null || (!are_comparable(own, type) && is_untyped(values))) {
      return row_steps(values).nulls(type);
    }
    if (family_of(own) == type_family::number && family_of(type) == type_family::number) {
      return cast_numbers(values, type);
    }
    if (is_time(own) && are_comparable(own, type)) {
      return cast_times(values, type);
    }
    if (is_time(own) && is_integer(type)) {
      return cast(relabelled(values, type_id::int64), type);
    }
    if (is_integer(own) && is_time(type)) {
      return stepped(cast(values, type_id::int64), COPSE_MULTIPLY, integer_term(1), type,
                     {.limits = result_limits(type)});
    }
    if (is_text(stored(own)) && type == type_id::bytes) {
      return relabelled(values, type);
    }
    if (is_text(stored(own)) && are_comparable(own, type) && type.id() != type_id::fixed_bytes) {
      return without_loss(values, type).to_device();
    }
  }
  const bool of_instants =
      family_of(own) == type_family::instant && family_of(type) == type_family::instant;
  throw type_error(fmt::format(
      "{} cannot be converted to {}{}", own.name(), type.name(),
      of_instants ? "; give both a time zone or neither, or go through int64 to keep UTC" : ""));
}

column floor_to(const column& times, const constant& duration) {
  using namespace detail;
  const data_type& type = times.type().values();
  const single_value& length = internals::of(duration);
  if (!is_time(type) || !are_comparable(length.type, data_type::duration(type.unit()))) {
    throw type_error(fmt::format("floor takes times and a duration, but these are {} and {}",
                                 type.name(), length.type.name()));
  }
  const int128 count = joined_halves(length.count);
  if (length.null || count <= 0) {
    throw usage_error("the duration to floor to must be positive");
  }
  const auto divides = [&](std::int64_t units, time_unit unit) {
    const uint128 whole = static_cast<uint128>(units) * tick_of(unit);
    const uint128 tick = tick_of(length.type.unit());
    return whole % tick == 0 && whole / tick % static_cast<uint128>(count) == 0;
  };
  if (is_offset_from_utc(type.zone()) && !divides(15, time_unit::minute)) {
    throw usage_error(fmt::format(
        "times of {} are floored only to a duration that divides 15 minutes, since any other "
        "depends on the zone's offset; for UTC's hours or days, convert them to {} first",
        type.name(), data_type::instant(type.unit(), "UTC").name()));
  }
  const column given = cast(times, type);
  if (divides(1, type.unit())) {
    return given;
  }
  const nearby_element units = element_near(length, data_type::duration(type.unit()));
  if (units.side != 0) {
    throw usage_error(
        fmt::format("the duration is no whole number of the units of {}, or too many of them; "
                    "convert the times to a unit that counts it first",
                    type.name()));
  }
  return stepped(given, COPSE_ROUND_DOWN, integer_term(units.count), type,
                 {.limits = result_limits(type)});
}

column running_sums(const column& values) {
  using namespace detail;
  const column given = decoded(values).to_device();
  const column sums = prefix_sums(values.context(), given).slice(1, values.size());
  return column_like(sums, {device_parts(sums).values, device_nulls(given)});
}

}  // namespace copse

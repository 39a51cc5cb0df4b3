#include "algorithms/cast.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/gather_text.hpp"
#include "algorithms/masks.hpp"
#include "column/moves.hpp"

namespace copse::detail {

bool is_untyped(const column& values) {
  const type_id id = values.type().values().id();
  return id == type_id::null || (id == type_id::float64 && values.null_count() == values.size());
}

column comparable_with(const column& values, const data_type& type) {
  // Counting nulls may block, so floats that do compare are left alone.
  if (family_of(values.type()) != family_of(type) && is_untyped(values)) {
    return only_nulls(values.context(), type.values(), values.size());
  }
  check_comparable(values.type(), type);
  return values;
}

row_mask converted_key::unusable(const context& device) const {
  return either(device, missed, nulls);
}

converted_key convert(std::span<const column> columns, std::span<const data_type> types,
                      rounding way) {
  const context& device = columns.front().context();
  converted_key result;
  std::vector<converted_part> parts;
  bool may_miss = way == rounding::below || way == rounding::above;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const column values = decoded(comparable_with(columns[i], types[i]));
    const column_parts given = readable_parts(values);
    parts.push_back({given.values, values.type(), types[i]});
    result.nulls = either(device, result.nulls, given.nulls);
    may_miss = may_miss || !holds_all(types[i], values.type());
  }
  const converted_part& first = parts.front();
  if (is_text(first.numbers.type)) {
    result.keys = is_stored_as(first.from, first.to)
                      ? first.numbers
                      : shared_column(without_padding(on_device(device, first.numbers)));
  } else if (parts.size() == 1 && !may_miss && is_stored_as(first.from, first.to)) {
    result.keys = first.numbers;
  } else {
    const converted_numbers made = convert_numbers(device, parts, way);
    result.keys = made.keys;
    result.missed = may_miss ? row_mask(made.missed) : row_mask();
  }
  return result;
}

converted_key convert(const column& values, const data_type& type, rounding way) {
  return convert({&values, 1}, {&type, 1}, way);
}

std::optional<column> exactly(const column& values, const data_type& type) {
  const context& device = values.context();
  if (values.type() == type) {
    return values;
  }
  converted_key made = convert(values, type);
  if (flags_any(device, except(device, made.missed, made.nulls))) {
    return std::nullopt;
  }
  if (made.keys.device == nullptr && made.nulls) {
    made.keys = device_parts(values).values;
  }
  return make_column(device, type, {made.keys, made.nulls});
}

column without_loss(const column& keys, const data_type& type) {
  const std::optional<column> result = exactly(keys, type);
  if (!result) {
    throw usage_error(
        fmt::format("the container holds {}, and one of these keys of {} has no exact value there; "
                    "make the container from a type that holds them all",
                    type.name(), keys.type().values().name()));
  }
  return *result;
}

std::array<column, 2> in_one_type(const column& one, const column& other,
                                  std::span<const data_type> types) {
  for (const data_type& type : types) {
    if (const std::optional<column> first = exactly(one, type)) {
      if (const std::optional<column> second = exactly(other, type)) {
        return {*first, *second};
      }
    }
  }
  throw usage_error(
      fmt::format("this call needs one type for its {} and its {}, but none holds all their values "
                  "exactly; convert one of them",
                  one.type().values().name(), other.type().values().name()));
}

std::array<column, 2> in_one_type(const column& one, const column& other) {
  const bool adapts_first = family_of(one.type()) != family_of(other.type()) &&
                            family_of(other.type()) != type_family::null && is_untyped(one);
  const column first = adapts_first ? comparable_with(one, other.type()) : one;
  const column second = comparable_with(other, first.type());
  return in_one_type(first, second, types_for_both(first.type(), second.type()));
}

void check_order_is_by_value(const column& values) {
  if (!values.type().ordered() || values.categories().size() < 2) {
    return;
  }
  const context& device = values.context();
  const shared_column keys = convert(values.categories(), widened(values.type())).keys;
  const std::size_t steps = keys.size - 1;
  if (flags_any(device, flag_greater(device, keys.slice(0, steps), keys.slice(1, steps)))) {
    throw type_error(
        "this goes by the order of values, but the ordered categories have another; give their "
        "codes, or their values");
  }
}

}  // namespace copse::detail

#include "algorithms/comparisons.hpp"

#include <fmt/core.h>

#include <copse/select.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/row_steps.hpp"
#include "column/device_column.hpp"
#include "column/moves.hpp"

namespace copse {
namespace detail {
namespace {

constexpr unsigned if_less = 1;
constexpr unsigned if_equal = 2;
constexpr unsigned if_greater = 4;

bool holds_if(relation wanted, unsigned outcome) {
  return (static_cast<unsigned>(wanted) & outcome) != 0;
}

/// With the outcome `as` in place of the outcome `replaced`.
relation with_outcome(relation wanted, unsigned replaced, bool as) {
  return static_cast<relation>((static_cast<unsigned>(wanted) & ~replaced) | (as ? replaced : 0));
}

/// For operands that have changed sides.
relation mirrored(relation wanted) {
  return with_outcome(with_outcome(wanted, if_less, holds_if(wanted, if_greater)), if_greater,
                      holds_if(wanted, if_less));
}

column compared_terms(const row_steps& rows, relation wanted, const term& left, const term& right) {
  return make_column(rows.device(), type_id::boolean,
                     {rows.run(COPSE_COMPARE, left, right, type_id::boolean, {.outcomes = wanted}),
                      rows.united(left.nulls, right.nulls)});
}

/// Whether the kernel can compare their elements as they are.
bool have_one_measure(const data_type& one, const data_type& other) {
  if (is_float(one) || is_float(other)) {
    return one == other;
  }
  const auto passes_int64 = [](const data_type& type) { return type == type_id::uint64; };
  const bool signs_clash = (passes_int64(one) && limits_of(other).least < 0) ||
                           (passes_int64(other) && limits_of(one).least < 0);
  return one.scale() == other.scale() && one.unit() == other.unit() && !signs_clash;
}

column compared_columns(relation wanted, const column& left, const column& right) {
  const row_steps rows(left);
  if (have_one_measure(left.type(), right.type())) {
    return compared_terms(rows, wanted, term_of(left), term_of(right));
  }
  if (holds_all(right.type(), left.type())) {
    return compared_columns(mirrored(wanted), right, left);
  }
  // The right goes to the left's type, on the side that keeps the answer. If that type has no such
  // value, the right lies beyond all of the left, or for equality between them.
  const bool upwards = holds_if(wanted, if_equal) == holds_if(wanted, if_greater);
  const rounding way = !is_about_order(wanted) ? rounding::exact
                       : upwards               ? rounding::ceiling
                                               : rounding::floor;
  const converted_key near = convert(right.to_device(), left.type(), way);
  const column flags =
      compared_terms(rows, wanted, term_of(left), {near.keys.type, near.keys, 0, near.nulls});
  const auto [values, nulls] = device_parts(flags);
  return column_like(flags, {filled(rows.device(), values, near.missed,
                                    holds_if(wanted, upwards ? if_less : if_greater) ? 1 : 0),
                             nulls});
}

column compared_with_value(relation wanted, const column& left, const single_value& right) {
  const row_steps rows(left);
  if (is_float(left.type()) && right.type.scale() != 0) {
    return compared_columns(wanted, left, rows.repeated(right, right.type));
  }
  const auto [element, side] = element_near(right, left.type());
  if (side != 0) {
    wanted = with_outcome(wanted, if_equal, holds_if(wanted, side > 0 ? if_less : if_greater));
  }
  return compared_terms(rows, wanted, term_of(left), {stored(left.type()), std::nullopt, element});
}

/// Strings as the kernel reads them. A category stays coded.
struct text_operand {
  text_operand(const column& given, bool padded)
      : coded(given.type().id() == type_id::category),
        nulls(device_nulls(given)),
        codes(coded ? readable_values(given).memory(given.context()) : region(given.context())),
        strings(
            on_device(given.context(), elements_of(coded ? given.categories() : given, padded))) {}

  static shared_column elements_of(const column& text, bool padded) {
    return padded ? convert(text, type_id::padded_bytes).keys : readable_values(text);
  }

  bool coded;
  row_mask nulls;
  region codes;
  device_column strings;
};

column compared_text(std::uint32_t outcomes, const column& left, const operand& right) {
  const row_steps rows(left);
  const single_value* value = single_value_of(right);
  const column other =
      value != nullptr ? shown_text(rows.device(), *value) : std::get<column>(right);
  const bool padded = left.type().values() == type_id::padded_bytes ||
                      other.type().values() == type_id::padded_bytes;
  const text_operand a(left, padded);
  const text_operand b(other, padded);
  const shared_column flags = new_column(rows.device(), rows.size(), mask_type);
  rows["compare_text"](rows.long_shares(), a.strings.characters, a.strings.elements, a.codes,
                       a.strings.size, b.strings.characters, b.strings.elements, b.codes,
                       b.strings.size, rows.size(), outcomes, flags.memory(rows.device()));
  return make_column(rows.device(), type_id::boolean, {flags, rows.united(a.nulls, b.nulls)});
}

/// By their values. `outcomes` are those of a relation, or `COPSE_IS_PREFIX`.
column compared_values(std::uint32_t outcomes, const column& left, const operand& right) {
  const row_steps rows(left);
  const single_value* value = single_value_of(right);
  if (value != nullptr && left.type().id() == type_id::category &&
      left.categories().size() < left.size()) {
    const column once = compared_values(outcomes, left.categories(), right);
    const auto [codes, nulls] = device_parts(left);
    const column flags = column_like(once, {device_parts(once).values});
    return column_like(once, {device_parts(gathered(flags, codes)).values, nulls});
  }
  if (family_of(left.type()) == type_family::text) {
    return compared_text(outcomes, left, right);
  }
  const auto wanted = static_cast<relation>(outcomes);
  return value != nullptr
             ? compared_with_value(wanted, decoded(left), *value)
             : compared_columns(wanted, decoded(left), decoded(std::get<column>(right)));
}

/// Throws `type_error` unless they compare. Tells whether one of them has only nulls.
bool meets_only_nulls(const column& left, const operand& right) {
  const single_value* value = single_value_of(right);
  const column* other = std::get_if<column>(&right);
  const data_type& type = value != nullptr ? value->type : other->type();
  if (family_of(left.type()) != family_of(type) &&
      (family_of(type) == type_family::null || family_of(left.type()) == type_family::null ||
       (!are_comparable(left.type(), type) &&
        (is_untyped(left) || (other != nullptr && is_untyped(*other)))))) {
    return true;
  }
  check_comparable(left.type(), type);
  return family_of(type) == type_family::null || (value != nullptr && value->null);
}

/// One of them is an ordered category.
column compared_codes(relation wanted, const column& left, const operand& right) {
  const row_steps rows(left);
  if (const constant* value = std::get_if<constant>(&right)) {
    return compared_terms(rows, wanted, term_of(left),
                          integer_term(code_of_value(left, *value).value_or(npos)));
  }
  const auto& other = std::get<column>(right);
  if (!left.type().ordered() || !other.type().ordered() || !share_categories(left, other)) {
    throw type_error(
        "an ordered category is less or greater only than one of its own categories, or than a "
        "column with the same ones; to go by value, convert it to the type of its values");
  }
  return compared_terms(rows, wanted, term_of(left), term_of(other));
}

}  // namespace

bool is_about_order(relation wanted) { return wanted != mirrored(wanted); }

column compared(relation wanted, const operand& left, const operand& right) {
  const row_steps rows = row_steps::of({&left, &right});
  if (single_value_of(left) != nullptr) {
    return compared(mirrored(wanted), right, left);
  }
  const auto& values = std::get<column>(left);
  if (meets_only_nulls(values, right)) {
    return rows.nulls(type_id::boolean);
  }
  const column* other = std::get_if<column>(&right);
  const bool has_own_order =
      values.type().ordered() || (other != nullptr && other->type().ordered());
  return has_own_order && is_about_order(wanted)
             ? compared_codes(wanted, values, right)
             : compared_values(static_cast<std::uint32_t>(wanted), values, right);
}

bool share_categories(const column& one, const column& other) {
  const column& a = one.categories();
  const column& b = other.categories();
  return &state_of(a) == &state_of(b) || (a.type() == b.type() && a.size() == b.size() &&
                                          all_true(a == b) && all_true(a.is_null() == b.is_null()));
}

std::optional<row> code_of_value(const column& values, const constant& value) {
  const std::vector<row> codes = where(values.context(), values.categories() == value).to_vector();
  if (codes.empty() && values.type().ordered()) {
    throw usage_error(
        "the value is none of the ordered categories, and so has no place among them; give one "
        "that is, or convert them to the type of their values");
  }
  return codes.empty() ? std::nullopt : std::optional(codes.front());
}

}  // namespace detail

column starts_with(const column& text, const detail::operand& prefix) {
  using namespace detail;
  const operand given = text;
  const row_steps rows = row_steps::of({&given, &prefix});
  if (family_of(text.type()) != type_family::text && !is_untyped(text)) {
    throw type_error(fmt::format("only strings and bytes have a prefix, but this is of {}",
                                 text.type().values().name()));
  }
  return is_untyped(text) || meets_only_nulls(text, prefix)
             ? rows.nulls(type_id::boolean)
             : compared_values(COPSE_IS_PREFIX, text, prefix);
}

bool any_true(const column& values) {
  using namespace detail;
  return largest(values.context(), row_steps(values).true_rows(cast(values, type_id::boolean))) !=
         0;
}

bool all_true(const column& values) { return !any_true(~cast(values, type_id::boolean)); }

}  // namespace copse

// A `column` from a user's typed elements.

#include <copse/column.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/masks.hpp"
#include "column/checks.hpp"
#include "column/concatenate.hpp"
#include "column/offsets.hpp"

namespace copse {
namespace detail {
namespace {

void check_meaning(const given_elements& given, const data_type& type) {
  if (type.id() == type_id::category) {
    throw type_error("a category needs its categories; make it with column::from_codes");
  }
  // An `int64` may be the start of a longer decimal.
  const bool widens = type.id() == type_id::decimal && given.usual == type_id::int64;
  if (type.id() == type_id::null || (stored(type) != given.elements.type && !widens)) {
    throw type_error(fmt::format(
        "a column of {} cannot be made of {} elements; give those that it is stored as, such as "
        "int64 for a time or a decimal",
        type.name(), given.elements.type == wide_type ? "wide_integer" : given.usual.name()));
  }
}

shared_column copied(const context& device, const typed_column& elements) {
  return {concatenate(device, {&elements, 1}), elements.type};
}

shared_column taken_over(const typed_column& elements) {
  const auto share = [](const buffer& whole) {
    return buffer(whole.memory(), whole.element_bytes(), whole.size());
  };
  const buffer* characters = elements.characters.device;
  return {{share(*elements.device),
           characters != nullptr ? std::optional(share(*characters)) : std::nullopt},
          elements.type};
}

/// In the width of that decimal.
shared_column checked_digits(const context& device, const column_parts& parts,
                             const data_type& given, const data_type& type) {
  const converted_part whole{parts.values, given, data_type::decimal(type.precision(), 0)};
  const converted_numbers digits = convert_numbers(device, {&whole, 1}, rounding::exact);
  if (flags_any(device, digits.missed)) {
    throw usage_error(fmt::format("a value has more than the {} digits of {}; give a longer type",
                                  type.precision(), type.name()));
  }
  return digits.keys.type == parts.values.type ? parts.values : digits.keys;
}

void check_widths(const context& device, const column_parts& parts, const data_type& type) {
  // The offsets of a copy start at zero.
  const shared_column present = copied(device, kept_rows(device, parts.nulls).of(parts.values));
  if (!are_multiples(region(present.device->memory()), present.size + 1, type.width())) {
    throw usage_error(fmt::format("each value of {} has {} bytes, but one of these has not",
                                  type.name(), type.width()));
  }
}

}  // namespace
}  // namespace detail

column column::from_elements(const copse::context& device, const detail::given_elements& given,
                             const std::optional<data_type>& meaning) {
  using namespace detail;
  const data_type& type = meaning ? *meaning : given.usual;
  check_meaning(given, type);
  check_column(given.elements, given.elements.type, "elements");
  check_readable(device, given.elements);
  column_parts parts{given.given_away ? taken_over(given.elements)
                                      : copied(device, given.elements)};
  if (std::ranges::any_of(given.nulls, std::identity())) {
    parts.nulls = copied(device, {{given.nulls.data(), nullptr, given.nulls.size()}, mask_type});
  }
  if (type.id() == type_id::boolean && (given.usual != type || given.elements.device != nullptr)) {
    // A kernel may have written any byte for true.
    parts.values = flag_equal(device, parts.values, 0, false);
  } else if (type.id() == type_id::decimal) {
    parts.values = checked_digits(device, parts, given.usual, type);
  } else if (type.id() == type_id::fixed_bytes) {
    check_widths(device, parts, type);
  } else if (type.id() == type_id::padded_bytes) {
    return without_loss(make_column(device, type_id::bytes, std::move(parts)), type);
  }
  return make_column(device, type, std::move(parts));
}

}  // namespace copse

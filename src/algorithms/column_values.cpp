// The values of a `column`, in the forms that users ask for.

#include <copse/column.hpp>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/gather.hpp>
#include <copse/select.hpp>
#include <copse/take.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/gather_text.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/take.hpp"
#include "algorithms/transfer.hpp"
#include "column/concatenate.hpp"
#include "column/moves.hpp"

namespace copse {
namespace detail {
namespace {

shared_column no_flags(const context& device, std::size_t size) {
  return {buffer::zeroed(device, 1, size, sharing::coarse), mask_type};
}

bool is_counted(const data_type& type) {
  return is_time(type) || type.id() == type_id::decimal || type.id() == type_id::tagged;
}

/// With times and decimals as the integers that they are stored as.
column as_counts(const column& values) {
  const bool wide = stored(values.type()) == wide_type;
  return is_counted(values.type())
             ? make_column(values.context(),
                           wide ? data_type::decimal(most_digits, 0) : type_id::int64,
                           device_parts(values))
             : values;
}

/// The elements at those rows. Past the end it gives `fallback`, which is one element on the host.
column_buffers gathered_or(const context& device, const typed_column& elements,
                           const shared_column& rows, const typed_column& fallback) {
  const device_column given = on_device(device, elements);
  if (is_text(given.type)) {
    text_buffers text =
        gather_text(given, rows.memory(device), rows.size,
                    {static_cast<const char*>(fallback.characters.host), fallback.characters.size});
    return {std::move(text.offsets), std::move(text.characters)};
  }
  buffer result(device, bytes_of(given.type), rows.size);
  gatherer(given.elements, given.size, bytes_of(given.type), fallback.host)(
      rows.memory(device), rows.size, region(result.memory()));
  return {std::move(result), std::nullopt};
}

shared_column row_numbers(const column& rows) {
  if (!is_integer(rows.type().values()) && !is_untyped(rows)) {
    throw type_error(fmt::format("rows must be integers, not {}", rows.type().values().name()));
  }
  const converted_key given = convert(rows, type_id::uint32);
  return filled(rows.context(), given.keys, given.unusable(rows.context()), npos);
}

column_parts fallback_in(const column& fallback, const data_type& type) {
  if (fallback.size() != 1) {
    throw usage_error(fmt::format("the fallback has {} rows; give one", fallback.size()));
  }
  if (const std::optional<column> exact = exactly(fallback, type)) {
    column_parts parts = host_parts(*exact);
    if (type.id() != type_id::fixed_bytes || parts.nulls ||
        parts.values.characters.size == type.width()) {
      return parts;
    }
  }
  throw usage_error(fmt::format("the fallback is no value of {}; give one that is", type.name()));
}

}  // namespace

buffer as_row_numbers(const column& rows) {
  const shared_column numbers = row_numbers(rows);
  return concatenate(rows.context(), views_of({&numbers, 1})).elements;
}

column gather_column(const column& values, const column& rows, const column& fallback) {
  const context& device = values.context();
  check_columns(device, {&rows, 1});
  check_columns(device, {&fallback, 1});
  const data_type& type = values.type().values();
  const column_parts other = fallback_in(fallback, type);
  shared_column places = row_numbers(rows);
  column_parts given = readable_parts(values);
  row_mask nulls;
  if (given.nulls || other.nulls) {
    nulls = gathered(device, given.nulls ? *given.nulls : no_flags(device, values.size()), places,
                     other.nulls ? 1 : 0);
  }
  if (values.type().id() == type_id::category) {
    places = gathered(device, given.values, places, npos);
    given = readable_parts(values.categories());
  }
  return make_column(
      device, type,
      {{gathered_or(device, given.values, places, other.values), stored(type)}, nulls});
}

buffer flagged_rows(const context& device, const column& flags) {
  check_columns(device, {&flags, 1});
  const data_type& type = flags.type().values();
  if (!is_integer(type) && type.id() != type_id::boolean && type.id() != type_id::null) {
    throw type_error(fmt::format("the flags are {}, but must be bool or integers", type.name()));
  }
  const column_parts parts = readable_parts(decoded(flags));
  return flagged_rows(device, filled(device, parts.values, parts.nulls, 0));
}

std::vector<column> take_each(std::span<const column> columns, const column& rows) {
  return take_rows(columns, rows);
}

}  // namespace detail

detail::column_buffers column::elements_as(const data_type& wanted,
                                           const detail::typed_column* fallback) const {
  using namespace detail;
  const copse::context& device = context();
  const data_type& own = type().values();
  const bool as_text = is_text(stored(wanted));
  if ((as_text != is_text(stored(own)) && !is_untyped(*this)) ||
      (is_counted(own) && is_float(wanted))) {
    throw type_error(fmt::format("the values of a column of {} are not {}; ask for {}", own.name(),
                                 wanted.name(),
                                 is_text(stored(own)) ? "std::string"
                                 : is_counted(own)    ? "integers, which count its units"
                                                      : "numbers"));
  }
  if (fallback == nullptr && null_count() != 0) {
    throw usage_error(
        fmt::format("the column has nulls in {} of its rows, and an array cannot hold them; give a "
                    "fallback for them, as in {}",
                    null_count(), as_text ? "values<std::string>(\"\")" : "values<T>(0)"));
  }
  const std::optional<column> exact =
      exactly(as_counts(decoded(*this)), as_text ? type_id::text : wanted);
  if (!exact) {
    throw usage_error(fmt::format(
        "one of these values of {} has no exact value in {}; ask for a type that holds them all",
        own.name(), wanted.name()));
  }
  const column_parts parts = readable_parts(*exact);
  if (fallback == nullptr || !parts.nulls) {
    return concatenate(device, views_of({&parts.values, 1}));
  }
  const shared_column rows(first_rows(device, size()), row_type);
  return gathered_or(device, parts.values, filled(device, rows, parts.nulls, npos), *fallback);
}

column column::is_null() const {
  using namespace detail;
  const row_mask nulls = device_nulls(*this);
  return make_column(
      context(), type_id::boolean,
      {nulls ? flag_equal(context(), *nulls, 0, false) : no_flags(context(), size())});
}

}  // namespace copse

#include "table/categories.hpp"

#include <array>
#include <tuple>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/select.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "table/grouping.hpp"
#include "table/ordering.hpp"

namespace copse::detail {
namespace {

/// With code `c` replaced by `new_codes[c]`, which counts in `categories`.
column recoded(const column& coded, const shared_column& new_codes, const column& categories,
               bool ordered) {
  const context& device = coded.context();
  const column_parts codes = device_parts(coded);
  return make_column(device, data_type::category(categories.type(), ordered),
                     {gathered(device, new_codes, codes.values), codes.nulls}, categories);
}

/// Of two columns that have each category once.
column coded_end_to_end(const column& first, const column& second, bool ordered) {
  const std::size_t before = first.categories().size();
  const column both = concatenated(std::array{first.categories(), second.categories()});
  state_of(both).later_lists = {before};
  const shared_column places(first_rows(first.context(), both.size()), row_type);
  return with_distinct_categories(concatenated(
      std::array{recoded(first, places, both, ordered),
                 recoded(second, places.slice(before, both.size() - before), both, ordered)}));
}

bool codes_differ(const context& device, const shared_column& one, const shared_column& other) {
  return flags_any(
      device, either(device, flag_greater(device, one, other), flag_greater(device, other, one)));
}

}  // namespace

column with_distinct_categories(const column& values) {
  if (values.type().id() != type_id::category) {
    return values;
  }
  const column& categories = values.categories();
  const grouping distinct({&categories, 1}, {.nulls = null_keys::skipped});
  const bool repeats = distinct.size() != categories.size();
  if (values.type().ordered() && (repeats || !state_of(categories).later_lists.empty())) {
    // It checks that they have one order.
    std::ignore = category_ranks(values);
  }
  if (!repeats) {
    return values.to_device();
  }
  return recoded(values, distinct.codes(), gathered(categories, distinct.firsts()),
                 values.type().ordered());
}

bool categories_rise(const column& ordered) {
  const std::span categories(&ordered.categories(), 1);
  return !codes_differ(ordered.context(), grouping(categories).codes(),
                       grouping(categories, {.sorted = true}).codes());
}

column find_among_categories(const column& ordered, const column& values) {
  const key_table known({&ordered.categories(), 1}, null_keys::equal);
  return make_column(ordered.context(), type_id::uint32,
                     {known.find({&values, 1}), device_nulls(values)});
}

void check_no_other_order(const column& ordered, const column& values) {
  if (!values.type().ordered()) {
    return;
  }
  const key_table known({&ordered.categories(), 1}, null_keys::equal);
  const key_table own({&values.categories(), 1}, null_keys::equal, {.codes = true});
  const shared_column found = known.find({&values.categories(), 1});
  if (own.size() != known.size() || codes_differ(ordered.context(), found, own.codes())) {
    throw type_error(
        "an ordered category cannot be ordered against other categories; give both the same");
  }
}

row_mask flag_unplaced(const column& places) {
  const column_parts parts = device_parts(places);
  return except(places.context(), flag_equal(places.context(), parts.values, npos), parts.nulls);
}

void refuse_unplaced(const context& device, const row_mask& unplaced, std::size_t first_row) {
  if (flags_any(device, unplaced)) {
    const column flags = make_column(device, type_id::boolean, {unplaced.value()});
    throw type_error(fmt::format(
        "the value in row {} is none of the ordered categories, and so has no place in their "
        "order; leave it out, or add it to the categories",
        first_row + where(device, flags).to_vector().front()));
  }
}

column places_among_categories(const column& ordered, const column& values) {
  check_no_other_order(ordered, values);
  column places = find_among_categories(ordered, values);
  refuse_unplaced(ordered.context(), flag_unplaced(places), 0);
  return places;
}

column end_to_end(const column& first, const column& second) {
  const data_type& type = first.type();
  if (type.id() != type_id::category || second.type().id() != type_id::category ||
      type.values() != second.type().values()) {
    return concatenated(in_one_type(first, second));
  }
  const column one = with_distinct_categories(first);
  const column other = with_distinct_categories(second);
  const std::size_t count = one.categories().size();
  if (type.ordered() && second.type().ordered() && count == other.categories().size()) {
    try {
      const column both = coded_end_to_end(one, other, true);
      if (both.categories().size() == count) {
        return both;
      }
    } catch (const type_error&) {  // NOLINT(bugprone-empty-catch)
      // They have two orders, and so the result has none.
    }
  }
  return coded_end_to_end(one, other, false);
}

}  // namespace copse::detail

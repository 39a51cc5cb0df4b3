#include "table/order_codes.hpp"

#include <algorithm>
#include <utility>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/comparisons.hpp"
#include "algorithms/masks.hpp"
#include "column/moves.hpp"
#include "index/key_types.hpp"
#include "table/categories.hpp"
#include "table/value_orders.hpp"

namespace copse::detail {
namespace {

using side_list = std::vector<std::vector<column>>;

side_list cut_into_sides(std::span<const column> keys, std::size_t width) {
  side_list sides;
  for (; !keys.empty(); keys = keys.subspan(width)) {
    sides.emplace_back(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(width));
  }
  return sides;
}

std::vector<column> sides_in_turn(const side_list& sides) {
  std::vector<column> all;
  for (const std::vector<column>& side : sides) {
    all.insert(all.end(), side.begin(), side.end());
  }
  return all;
}

/// Whether there is one side, or the second has the first's columns there.
bool is_shared(const side_list& sides, std::size_t first, std::size_t width) {
  return std::ranges::equal(std::span(sides.front()).subspan(first, width),
                            std::span(sides.back()).subspan(first, width), are_one_column);
}

void replace_columns(std::vector<column>& side, std::size_t first, std::size_t width,
                     const column& codes) {
  const auto start = side.begin() + static_cast<std::ptrdiff_t>(first);
  *start = codes;
  side.erase(start + 1, start + static_cast<std::ptrdiff_t>(width));
}

/// An index that goes by values does so for a query of ordered categories too.
column without_order(const column& values) {
  if (!values.type().ordered()) {
    return values;
  }
  const column coded = values.to_device();
  return make_column(coded.context(), data_type::category(coded.type().values()),
                     device_parts(coded), coded.categories());
}

row_mask flag_greater_strings(const column& low, const column& high, bool or_equal) {
  return device_values(compared(or_equal ? relation::greater_equal : relation::greater,
                                without_order(low), without_order(high)));
}

/// The rows of two bounds that start with the same value, or with a null.
row_mask flag_same_start(const side_list& sides) {
  const column& low = sides.front().front();
  const column& high = sides.back().front();
  if (sides.size() != 2 || !are_comparable(low.type(), high.type())) {
    return std::nullopt;
  }
  const column_parts same = device_parts(compared(relation::equal, low, high));
  return either(low.context(), same.values, same.nulls);
}

/// The places of the column at `position` among ordered categories, with a null for each value that
/// has none. It throws instead where `search_kind` says so.
column with_unplaced_as_nulls(const column& places, const side_list& sides, std::size_t position,
                              search_kind kind, std::size_t first_row) {
  const context& device = places.context();
  const row_mask unplaced = flag_unplaced(places);
  if (kind == search_kind::ordered) {
    if (!flags_any(device, unplaced)) {
      return places;
    }
    refuse_unplaced(device,
                    position == 0 ? except(device, unplaced, flag_same_start(sides)) : unplaced,
                    first_row);
  }
  const column_parts parts = device_parts(places);
  return column_like(places, {parts.values, either(device, parts.nulls, unplaced)});
}

}  // namespace

order_codes::order_codes(std::vector<column>& keys, std::size_t sides) {
  const std::size_t width = keys.size() / sides;
  side_list each = cut_into_sides(keys, width);
  for (std::size_t i = 0; i < width; ++i) {
    add_column(i, each);
  }
  codes_last_column_ = !steps_.empty() && steps_.back().first + 1 == width;
  while (each.front().size() > 2) {
    add_values(0, 2, each);
  }
  keys = sides_in_turn(each);
}

void order_codes::add_column(std::size_t position, side_list& sides) {
  column& low = sides.front()[position];
  column& high = sides.back()[position];
  const auto tidied = [](const column& one) {
    return one.type().ordered() ? with_distinct_categories(one) : one;
  };
  const bool shared = are_one_column(low, high);
  low = tidied(low);
  high = shared ? low : tidied(high);
  for (const std::vector<column>& side : sides) {
    if (const column& one = side[position]; one.type().ordered() && !categories_rise(one)) {
      types_.push_back(one.type().values());
      steps_.push_back({position, 1, order_of_categories(one)});
      return apply(steps_.back(), sides, search_kind::ordered);
    }
  }
  if (low.type().values() != high.type().values()) {
    const auto [first, second] = in_one_type(low, high);
    low = first;
    high = second;
  }
  const data_type& type = types_.emplace_back(held_type(low.type()));
  if (is_text(stored(type)) || (stored(type) == wide_type && sides.front().size() > 1)) {
    add_values(position, 1, sides);
  }
}

void order_codes::add_values(std::size_t first, std::size_t width, side_list& sides) {
  const bool shared = is_shared(sides, first, width);
  const std::size_t size = sides.front().front().size();
  std::vector<column> values;
  for (std::size_t i = first; i < first + width; ++i) {
    const column& low = sides.front()[i];
    values.push_back(shared ? low.to_device() : end_to_end(low, sides.back()[i]));
  }
  const auto [order, codes] = order_of_values(values);
  steps_.push_back({first, width, order});
  for (std::size_t i = 0; i < sides.size(); ++i) {
    replace_columns(sides[i], first, width, shared ? codes : codes.slice(i * size, size));
  }
}

void order_codes::apply(const step& own, side_list& sides, search_kind kind,
                        std::size_t first_row) {
  const auto codes_of = [&](const std::vector<column>& side) {
    const column codes = own.order->codes_for(std::span(side).subspan(own.first, own.width), kind);
    return own.order->has_gaps() || kind == search_kind::exact
               ? codes
               : with_unplaced_as_nulls(codes, sides, own.first, kind, first_row);
  };
  const column low = codes_of(sides.front());
  const column high = is_shared(sides, own.first, own.width) ? low : codes_of(sides.back());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    replace_columns(sides[i], own.first, own.width, i == 0 ? low : high);
  }
}

bool order_codes::goes_by_categories() const {
  return std::ranges::any_of(steps_, [](const step& own) { return !own.order->has_gaps(); });
}

std::size_t order_codes::bytes() const noexcept {
  std::size_t total = 0;
  for (const step& own : steps_) {
    total += own.order->bytes();
  }
  return total;
}

void order_codes::verify() const {
  for (const step& own : steps_) {
    own.order->verify();
  }
}

std::vector<column> order_codes::numbers_for(std::span<const column> keys, search_kind kind,
                                             std::size_t first_row) const {
  side_list sides = cut_into_sides(keys, types_.size());
  for (const step& own : steps_) {
    apply(own, sides, kind, first_row);
  }
  return sides_in_turn(sides);
}

std::vector<column> order_codes::keys_for(std::span<const column> numbers) const {
  std::vector<column> key(numbers.begin(), numbers.end());
  for (std::size_t i = steps_.size(); i-- != 0;) {
    const step& own = steps_[i];
    const std::vector<column> values = own.order->values_for(key[own.first]);
    key.insert(key.erase(key.begin() + static_cast<std::ptrdiff_t>(own.first)), values.begin(),
               values.end());
  }
  return key;
}

std::array<column, 2> order_codes::bounds_of_prefixes(const column& prefixes) const {
  if (types_.size() == 1 && !steps_.empty()) {
    if (const auto bounds = steps_.front().order->bounds_of_prefixes(prefixes)) {
      return *bounds;
    }
  }
  throw type_error(
      "prefixes need an index of one column of strings or bytes in their own order; build one from "
      "such a column");
}

row_mask order_codes::flag_reversed(std::span<const column> bounds, bool or_equal) const {
  const context& device = bounds.front().context();
  const std::size_t width = types_.size();
  side_list sides = cut_into_sides(bounds, width);
  std::vector<data_type> types = types_;
  for (const step& own : steps_) {
    if (!own.order->has_gaps()) {
      apply(own, sides, search_kind::overlap);
      types[own.first] = type_id::uint32;
    }
  }
  const auto flag = [&](std::size_t i, bool with_equal) {
    const column low = comparable_with(sides.front()[i], types[i]);
    const column high = comparable_with(sides.back()[i], types[i]);
    return is_text(stored(types[i])) ? flag_greater_strings(low, high, with_equal)
                                     : flag_reversed_numbers({&low, 1}, {&high, 1}, with_equal);
  };
  row_mask reversed = flag(width - 1, or_equal);
  for (std::size_t i = width - 1; i-- != 0;) {
    if (!is_shared(sides, i, 1)) {
      const row_mask not_less = flag(i, true);
      reversed = except(device, not_less,
                        except(device, not_less, either(device, flag(i, false), reversed)));
    }
  }
  return reversed;
}

}  // namespace copse::detail

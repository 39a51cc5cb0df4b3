#include "table/intervals.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "column/moves.hpp"
#include "table/times.hpp"

namespace copse::detail {
namespace {

column checked_end(std::span<const column> key, const column& ends, const std::string& name) {
  check_times(key, ends, name);
  // Kernels cannot read the type of nulls. As floats that are all null, they still compare with any
  // type.
  return kernel_times(ends.type().values().id() == type_id::null
                          ? only_nulls(ends.context(), type_id::float64, ends.size())
                          : ends)
      .to_device();
}

bool have_one_type(std::span<const column> ends) {
  return std::ranges::all_of(ends, [&](const column& one) { return one.type() == ends[0].type(); });
}

}  // namespace

library_program range_kernels(const context& device) {
  return {device,
          {"table/intervals.cl", "table/interval_search.cl", "table/overlap_pairs.cl"},
          {{"COPSE_BITS", 32}, {"SEARCHES", searches_per_item(device)}}};
}

void check_own_ends(const context& device, const interval_columns& side) {
  check_columns(device, {&side.lows, 1});
  if (side.highs) {
    check_columns(device, {&*side.highs, 1});
  }
}

std::vector<column> checked_ends(const interval_columns& given, std::string_view side) {
  if (given.highs && given.highs->size() != given.lows.size()) {
    throw usage_error(fmt::format("{} {}low ends came with {} high ends; give each interval both",
                                  given.lows.size(), side, given.highs->size()));
  }
  const column lows = checked_end(given.key, given.lows, fmt::format("{}low ends", side));
  std::vector ends{
      lows,
      given.highs ? checked_end(given.key, *given.highs, fmt::format("{}high ends", side)) : lows};
  make_comparable(ends);
  return ends;
}

void make_comparable(std::span<column> ends) {
  if (have_one_type(ends)) {
    return;
  }
  const auto typed = std::ranges::find_if_not(ends, is_untyped);
  const data_type type = (typed == ends.end() ? ends[0] : *typed).type();
  for (column& one : ends) {
    one = is_untyped(one) ? only_nulls(one.context(), type, one.size()).to_device() : one;
    check_comparable(one.type(), type);
  }
}

std::vector<column> in_one_end_type(std::vector<column> ends) {
  make_comparable(ends);
  if (have_one_type(ends)) {
    return ends;
  }
  std::vector types{ends[0].type()};
  for (column& one : ends) {
    one = nans_as_nulls(one);
    const std::vector<data_type> for_both = types_for_both(types.front(), one.type());
    types.insert(types.begin(), for_both.begin(), for_both.end());
  }
  // With a float among them, distances are doubles wherever those hold all the ends.
  if (std::ranges::any_of(ends, [](const column& one) { return is_float(one.type()); })) {
    types.insert(types.begin(), type_id::float64);
  }
  for (const data_type& type : types) {
    std::vector<column> held;
    for (const column& one : ends) {
      const std::optional<column> exact = exactly(one, time_type(type));
      if (!exact) {
        break;
      }
      held.push_back(*exact);
    }
    if (held.size() == ends.size()) {
      return held;
    }
  }
  std::set<std::string> names;
  for (const column& one : ends) {
    names.insert(one.type().name());
  }
  throw usage_error(
      fmt::format("distances need one type for all ends, but none holds these values of {} "
                  "exactly; convert the ends to one type",
                  fmt::join(names, " and ")));
}

device_column ends_on_device(const column& ends) {
  return on_device(ends.context(), readable_values(ends));
}

shared_column interval_codes(const column& lows, const column& highs,
                             const interval_coding& coding) {
  const context& device = lows.context();
  if (coding.half_open && coding.groups > npos / 2) {
    throw usage_error(
        fmt::format("half-open intervals may have {} distinct keys, but these have {}; split them",
                    npos / 2, coding.groups));
  }
  // Rounded down to the type of the low ends, the high ones keep their order with those.
  const column given = highs.type() == lows.type() ? highs : nans_as_nulls(highs);
  const converted_key floors = convert(given, lows.type(), rounding::floor);
  const region rounded = coding.half_open && floors.missed
                             ? memory_of(device, convert(given, lows.type()).missed)
                             : region(device);
  const bool refuses = coding.reversed == reversed_rows::refused;
  const region first_reversed = refuses ? region::scratch(device, 1, sizeof(row)) : region(device);
  if (refuses) {
    first_reversed.fill(0xFF, sizeof(row));
  }
  shared_column codes = new_column(device, lows.size(), row_type);
  range_kernels(device)["code_intervals"](
      at_least(codes.size), coding.of_key,
      memory_of(device, either(device, device_nulls(lows), floors.nulls)),
      ends_on_device(lows).elements, floors.keys.memory(device), memory_of(device, floors.missed),
      rounded, codes.size, number_of(stored(lows.type()).first),
      static_cast<std::uint32_t>(coding.half_open ? coding.groups : 0), codes.memory(device),
      first_reversed);
  if (const row first = refuses ? first_reversed.element<row>() : npos; first != npos) {
    throw usage_error(
        fmt::format("the interval in row {} is reversed: its high end is less than its low end; "
                    "swap them, or leave it out",
                    first));
  }
  return codes;
}

}  // namespace copse::detail

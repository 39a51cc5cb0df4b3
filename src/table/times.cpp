#include "table/times.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "column/checks.hpp"

namespace copse::detail {
namespace {

/// In the units in which that type is stored.
long double ticks_in(const distance& given, const data_type& type) {
  const measure& limit = internals::of(given);
  uint128 up = power_of_ten(type.scale());
  uint128 down = power_of_ten(limit.scale);
  if (limit.unit) {
    check_comparable(data_type::duration(*limit.unit), data_type::duration(type.unit()));
    up = tick_of(*limit.unit);
    down = tick_of(type.unit());
  }
  // One of the two divides the other.
  const uint128 ratio = std::max(up, down) / std::min(up, down);
  const long double ticks = std::fabs(up >= down ? limit.count * static_cast<long double>(ratio)
                                                 : limit.count / static_cast<long double>(ratio));
  // Among decimals, the double 0.1 stands for the decimal that it is nearest to.
  const long double whole = std::round(ticks);
  const bool is_nearest =
      type.id() == type_id::decimal && up > down &&
      static_cast<double>(whole / static_cast<long double>(ratio)) == limit.count;
  return is_nearest ? whole : ticks;
}

}  // namespace

void check_times(std::span<const column> key, const column& times, std::string_view name) {
  if (family_of(times.type()) == type_family::text) {
    throw type_error(
        fmt::format("the {} are {}; give numbers or times", name, times.type().values().name()));
  }
  check_row_count(times.size());
  if (!key.empty() && key[0].size() != times.size()) {
    throw usage_error(fmt::format("{} keys came with {} {}; give one for each key", key[0].size(),
                                  times.size(), name));
  }
  check_order_is_by_value(times);
}

data_type time_type(const data_type& type) {
  return stored(type.values()) == wide_type
             ? data_type::decimal(most_narrow_digits, type.values().scale())
             : widened(type);
}

column kernel_times(const column& times) {
  if (const std::optional<column> keys = exactly(times, time_type(times.type()))) {
    return *keys;
  }
  // Decimals such as those of 38 digits with 18 after the point mostly end in zeros.
  const column decimals = times.to_device();
  for (int scale = times.type().values().scale(); scale-- > 0;) {
    if (const auto keys = exactly(decimals, data_type::decimal(most_narrow_digits, scale))) {
      return *keys;
    }
  }
  throw usage_error(
      fmt::format("times and the ends of intervals may have {} digits, but these values of {} need "
                  "more; round them",
                  most_narrow_digits, times.type().values().name()));
}

std::unique_ptr<const key_table> table_for(std::span<const column> key, bool searched) {
  return key.empty()
             ? nullptr
             : std::make_unique<key_table>(key, null_keys::skipped,
                                           numbered_parts{.codes = true, .searched = searched});
}

std::optional<shared_column> codes_without(const context& device, const key_table* table,
                                           const row_mask& skipped) {
  if (table == nullptr && !skipped) {
    return std::nullopt;
  }
  return filled(device,
                table != nullptr ? table->codes()
                                 : shared_column(buffer::zeroed(device, sizeof(row), skipped->size,
                                                                sharing::coarse),
                                                 row_type),
                skipped, npos);
}

std::uint64_t most_apart(const distance& limit, const data_type& type, std::string_view name) {
  if (is_time(type) != internals::of(limit).unit.has_value()) {
    throw type_error(fmt::format("between values of {}, the {} must be {}", type.name(), name,
                                 is_time(type) ? "a duration" : "a number"));
  }
  const long double apart = ticks_in(limit, type);
  const auto bits_as = [&]<class Float, class Bits>(Float, Bits) -> std::uint64_t {
    using limits = std::numeric_limits<Float>;
    return std::bit_cast<Bits>(apart > limits::max() ? limits::infinity()
                                                     : static_cast<Float>(apart));
  };
  return type.id() == type_id::float32   ? bits_as(float{}, std::uint32_t{})
         : type.id() == type_id::float64 ? bits_as(double{}, std::uint64_t{})
         : apart < 0x1p64L               ? static_cast<std::uint64_t>(apart)
                                         : UINT64_MAX;
}

bool is_rounded_down(const distance& limit, const data_type& type) {
  const long double apart = ticks_in(limit, type);
  return is_float(type) ? apart != 0 && most_apart(limit, type, {}) == 0
                        : apart >= 0x1p64L || apart != std::floor(apart);
}

std::array<column, 2> measurable(const column& left, const column& right) {
  std::vector<data_type> types;
  // Two types of float, or floats and integers, round a distance differently.
  if (!is_float(right.type()) || holds_all(right.type(), left.type().values())) {
    types.push_back(right.type());
  }
  std::ranges::transform(types_for_both(left.type(), right.type()), std::back_inserter(types),
                         time_type);
  return in_one_type(left, right, types);
}

}  // namespace copse::detail

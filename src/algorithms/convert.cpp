#include "algorithms/convert.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "launch/library_program.hpp"
#include "types/promotion.hpp"

namespace copse::detail {
namespace {

/// As in kernels/algorithms/convert.cl.
struct conversion {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint32_t to_bool = 0;
  /// A change of unit: the numbers are multiplied or divided by both factors.
  std::uint32_t divides = 0;
  std::array<std::uint64_t, 2> factors{1, 1};
};

/// As in kernels/algorithms/convert_decimals.cl.
struct rescaling {
  std::uint32_t from;
  std::uint32_t from_wide;
  std::uint32_t to;
  std::int32_t tens;
  std::array<std::array<std::uint64_t, 2>, 2> most;
};

/// The arguments of `convert_keys` for a number, or for one part of a pair.
struct key_part {
  region numbers;
  conversion rule;
  region sides;
};

kernel converter(const context& device, std::string_view name) {
  return library_program(device, {"algorithms/convert.cl"})[name];
}

conversion rule_for(const data_type& from, const data_type& to) {
  conversion rule{number_of(stored(from).first), number_of(stored(to).first),
                  to.id() == type_id::boolean};
  if (is_time(from)) {
    const uint128 ratio = std::max(tick_of(from.unit()), tick_of(to.unit())) /
                          std::min(tick_of(from.unit()), tick_of(to.unit()));
    const std::uint64_t part = ratio > UINT64_MAX ? 1'000'000'000 : 1;
    rule.divides = tick_of(to.unit()) > tick_of(from.unit());
    rule.factors = {static_cast<std::uint64_t>(ratio / part), part};
  }
  return rule;
}

/// Above zero, or below it.
std::array<std::uint64_t, 2> largest_magnitude(const data_type& type, bool negative) {
  const int128 most = negative ? -limits_of(type).least : limits_of(type).most;
  return {static_cast<std::uint64_t>(most), static_cast<std::uint64_t>(most >> 64)};
}

/// A wide decimal is two parts.
void add_decimals(const context& device, const converted_part& part, std::vector<key_part>& parts) {
  const std::size_t count = part.numbers.size;
  const bool wide = stored(part.to) == wide_type;
  const scalar low = wide ? scalar::u64 : stored(part.to).first;
  const region highs = wide ? region::scratch(device, count, sizeof(std::int64_t)) : region(device);
  const key_part lows{region::scratch(device, count, bytes_of(low)),
                      {number_of(low), number_of(low)},
                      region::scratch(device, count, 1)};
  const rescaling rule{number_of(stored(part.from).first),
                       stored(part.from) == wide_type,
                       number_of(low),
                       part.to.scale() - part.from.scale(),
                       {largest_magnitude(part.to, false), largest_magnitude(part.to, true)}};
  library_program(device, {"algorithms/convert.cl", "algorithms/convert_decimals.cl"})["rescale"](
      at_least(count), part.numbers.memory(device), count, rule, highs, lows.numbers, lows.sides);
  if (wide) {
    parts.push_back({highs, {number_of(scalar::i64), number_of(scalar::i64)}, region(device)});
  }
  parts.push_back(lows);
}

}  // namespace

converted_numbers convert_numbers(const context& device, std::span<const converted_part> parts,
                                  rounding way) {
  const std::size_t count = parts[0].numbers.size;
  std::vector<key_part> steps;
  for (const converted_part& part : parts) {
    const bool rescales = part.from.id() == type_id::decimal || part.to.id() == type_id::decimal;
    if (rescales && (stored(part.to) == wide_type || !is_stored_as(part.from, part.to))) {
      add_decimals(device, part, steps);
    } else {
      steps.push_back({part.numbers.memory(device), rule_for(part.from, part.to), region(device)});
    }
  }
  steps.resize(2, {region(device), {}, region(device)});
  const key_type type{static_cast<scalar>(steps[0].rule.to), static_cast<scalar>(steps[1].rule.to)};
  converted_numbers result{new_column(device, count, type), new_column(device, count, mask_type)};
  const auto signed_way = static_cast<std::int32_t>(way);
  converter(device, "convert_keys")(at_least(count), steps[0].numbers, steps[0].rule,
                                    steps[0].sides, steps[1].numbers, steps[1].rule, steps[1].sides,
                                    count, std::clamp(signed_way, -1, 1),
                                    std::uint32_t{std::abs(signed_way) == 2},
                                    result.keys.memory(device), result.missed.memory(device));
  return result;
}

std::array<shared_column, 2> split_pairs(const context& device, const typed_column& pairs) {
  const auto [first, second] = pairs.type;
  std::array parts{new_column(device, pairs.size, {first}),
                   new_column(device, pairs.size, {second})};
  converter(device, "split_pairs")(at_least(pairs.size), on_device(device, pairs).elements,
                                   pairs.size, number_of(first), number_of(second),
                                   parts[0].memory(device), parts[1].memory(device));
  return parts;
}

shared_column flag_greater(const context& device, const typed_column& left,
                           const typed_column& right) {
  shared_column flags = new_column(device, left.size, mask_type);
  converter(device, "flag_greater")(
      at_least(left.size), on_device(device, left).elements, on_device(device, right).elements,
      left.size, number_of(left.type.first), number_of(left.type.second), flags.memory(device));
  return flags;
}

void widen_rows(const typed_column& rows, const buffer& wide) {
  check_column(rows, row_type, "rows");
  const context& device = wide.owner();
  converter(device, "widen_rows")(at_least(rows.size), on_device(device, rows).elements, rows.size,
                                  region(wide.memory()));
}

}  // namespace copse::detail

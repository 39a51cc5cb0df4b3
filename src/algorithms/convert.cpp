#include "algorithms/convert.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include <copse/error.hpp>

#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "launch/library_program.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

/// As in kernels/algorithms/convert.cl.
struct conversion {
  std::uint32_t from;
  std::uint32_t to;
  std::uint32_t to_bool;
  std::uint32_t divides;
  std::array<std::uint64_t, 2> factors;
};

kernel converter(const context& device, std::string_view name) {
  return library_program(device, {"algorithms/convert.cl"})[name];
}

}  // namespace

converted_keys convert(const context& device, std::span<const converted_part> parts, rounding way) {
  const bool pairs = parts.size() == 2;
  const key_type type{parts.empty() ? scalar::none : parts[0].to,
                      pairs ? parts[1].to : scalar::none};
  if (pairs ? !is_key(type) || type.second == scalar::none
            : parts.size() != 1 || !is_number(type)) {
    throw usage_error("keys can be converted only to numbers, or to pairs of wide ones");
  }
  const std::size_t count = parts[0].numbers.size;
  std::array<conversion, 2> rules{};
  std::vector<region> numbers(2, region(device));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const converted_part& part = parts[i];
    check_numbers(part.numbers, "keys");
    check_lengths(parts[0].numbers, part.numbers);
    if (std::ranges::count(part.factors, 0) != 0) {
      throw usage_error("a unit cannot change by a factor of zero");
    }
    numbers[i] = on_device(device, part.numbers).elements;
    rules[i] = {number_of(part.numbers.type.first), number_of(part.to), part.to_bool, part.divides,
                part.factors};
  }
  converted_keys result{{device, bytes_of(type), count}, {device, 1, count}};
  const auto signed_way = static_cast<std::int32_t>(way);
  converter(device, "convert_keys")(at_least(count), numbers[0], rules[0], numbers[1], rules[1],
                                    count, std::clamp(signed_way, -1, 1),
                                    std::uint32_t{std::abs(signed_way) == 2},
                                    region(result.keys.memory()), region(result.missed.memory()));
  return result;
}

std::array<buffer, 2> split_pairs(const context& device, const typed_column& pairs) {
  check_key({&pairs, 1});
  const auto [first, second] = pairs.type;
  if (second == scalar::none) {
    throw usage_error("only pairs can be split");
  }
  std::array parts{buffer(device, bytes_of(first), pairs.size),
                   buffer(device, bytes_of(second), pairs.size)};
  converter(device, "split_pairs")(at_least(pairs.size), on_device(device, pairs).elements,
                                   pairs.size, number_of(first), number_of(second),
                                   region(parts[0].memory()), region(parts[1].memory()));
  return parts;
}

buffer flag_greater(const context& device, const typed_column& left, const typed_column& right) {
  if (!is_key(left.type)) {
    throw usage_error("only numbers of 32 or 64 bits, or pairs of them, can be compared");
  }
  check_key(std::array{left, right});
  check_type(right.type, left.type, "right keys");
  buffer flags(device, 1, left.size);
  converter(device, "flag_greater")(
      at_least(left.size), on_device(device, left).elements, on_device(device, right).elements,
      left.size, number_of(left.type.first), number_of(left.type.second), region(flags.memory()));
  return flags;
}

void widen_rows(const typed_column& rows, const buffer& wide) {
  check_column(rows, key_type_of<row>(), "rows");
  const context& device = wide.owner();
  converter(device, "widen_rows")(at_least(rows.size), on_device(device, rows).elements, rows.size,
                                  region(wide.memory()));
}

}  // namespace copse::detail

#include <copse/asof_join.hpp>

#include <array>
#include <cstring>
#include <optional>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/sorted_index.hpp>

#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "launch/library_program.hpp"
#include "relational/shared_codes.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

void check_times(const timed_rows& side, key_type type, std::string_view name) {
  check_column(side.times, type, fmt::format("{} times", name));
  check_row_count(side.times.size);
  if (!side.key.empty() && side.key[0].size != side.times.size) {
    throw usage_error(fmt::format("{} {} keys came with {} times; give one time for each key",
                                  side.key[0].size, name, side.times.size));
  }
}

/// As kernels/relational/asof.cl compares distances.
std::uint64_t largest_distance(const void* tolerance, scalar type) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, tolerance, bytes_of(type));
  const std::uint64_t sign = std::uint64_t{1} << (8 * bytes_of(type) - 1);
  const bool allowed = type == scalar::f32 ? *static_cast<const float*>(tolerance) >= 0
                       : type == scalar::f64
                           ? *static_cast<const double*>(tolerance) >= 0
                           : type == scalar::u32 || type == scalar::u64 || bits < sign;
  if (!allowed) {
    throw usage_error("the tolerance is negative or NaN; give a distance, or none for any");
  }
  return is_floating(type) ? bits & ~sign : bits;
}

/// One side's codes, or null, and its times.
struct timed_codes {
  region codes;
  device_column times;

  /// Only a code with a 64-bit time needs more than one word.
  [[nodiscard]] key_type search_type() const {
    return {scalar::u64, !codes.null() && bytes_of(times.type) == 8 ? scalar::u64 : scalar::none};
  }
  [[nodiscard]] std::uint32_t time_type() const {
    return static_cast<std::uint32_t>(times.type.first);
  }

  [[nodiscard]] buffer search_keys(const library_program& kernels, std::int32_t step) const {
    buffer keys(codes.owner(), bytes_of(search_type()), times.size);
    kernels["form_keys"](at_least(times.size), codes, times.elements, times.size, time_type(), step,
                         std::uint32_t{search_type().second != scalar::none},
                         region(keys.memory()));
    return keys;
  }
};

}  // namespace

buffer match_times(const context& device, const timed_rows& left, const timed_rows& right,
                   asof_rule rule) {
  const key_type type = left.times.type;
  if (!is_key(type) || !is_number(type)) {
    throw usage_error(
        fmt::format("the times are of type {}; give numbers of 32 or 64 bits", name_of(type)));
  }
  check_times(left, type, "left");
  check_times(right, type, "right");
  const std::uint64_t tolerance =
      rule.tolerance != nullptr ? largest_distance(rule.tolerance, type.first) : rule.most_apart;

  timed_codes asked{region(device), on_device(device, left.times)};
  timed_codes offered{region(device), on_device(device, right.times)};
  if (!left.key.empty() || !right.key.empty()) {
    // Only one side has `npos`, so it matches nothing.
    const shared_codes coded = code_keys(device, left.key, right.key);
    asked.codes = coded.left.memory();
    offered.codes = coded.right.memory();
  }

  const library_program kernels(device, {"relational/asof.cl"});
  const std::size_t count = left.times.size;
  const auto whole = [&](const buffer& keys) {
    return typed_column{{nullptr, &keys, keys.size()}, asked.search_type()};
  };
  const any_index index(device, sorted_index_descriptor, whole(offered.search_keys(kernels, 0)),
                        std::nullopt);
  const auto search = [&](query asking, std::int32_t step) {
    buffer found(device, sizeof(row), count);
    index.answer(asking, std::array{whole(asked.search_keys(kernels, rule.exact ? 0 : step))},
                 {{nullptr, &found, count}, key_type_of<row>()});
    return region(found.memory());
  };
  const region earlier = rule.way == direction::forward ? region(device) : search(query::floor, -1);
  const region later = rule.way == direction::backward ? region(device) : search(query::ceiling, 1);

  buffer rows(device, sizeof(row), count);
  kernels["choose_rows"](at_least(count), asked.codes, asked.times.elements, count, offered.codes,
                         offered.times.elements, asked.time_type(), earlier, later,
                         std::uint32_t{rule.exact}, tolerance, region(rows.memory()));
  return rows;
}

}  // namespace copse::detail

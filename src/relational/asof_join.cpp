#include <copse/asof_join.hpp>

#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/sorted_index.hpp>

#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "launch/library_program.hpp"
#include "relational/asof_sweep.hpp"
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

library_program asof_kernels(const context& device) { return {device, {"relational/asof.cl"}}; }

/// As `asof_sweep`, for any order and device.
class asof_search {
 public:
  asof_search(const timed_codes& left, const timed_codes& right)
      : left_(left),
        // Only a code with a 64-bit time needs more than one word.
        type_{scalar::u64,
              !left.codes.null() && bytes_of(left.times.type) == 8 ? scalar::u64 : scalar::none},
        index_(left.codes.owner(), sorted_index_descriptor, whole(keys_of(right, 0)),
               std::nullopt) {}

  [[nodiscard]] region closest(bool later, bool exact) const {
    const std::size_t count = left_.times.size;
    const std::int32_t step = later ? 1 : -1;
    buffer found(left_.codes.owner(), sizeof(row), count);
    index_.answer(later ? query::ceiling : query::floor,
                  std::array{whole(keys_of(left_, exact ? 0 : step))},
                  {{nullptr, &found, count}, key_type_of<row>()});
    return region(found.memory());
  }

 private:
  [[nodiscard]] typed_column whole(const buffer& keys) const {
    return {{nullptr, &keys, keys.size()}, type_};
  }

  [[nodiscard]] buffer keys_of(const timed_codes& side, std::int32_t step) const {
    const context& device = side.codes.owner();
    const std::size_t count = side.times.size;
    buffer keys(device, bytes_of(type_), count);
    asof_kernels(device)["form_keys"](
        at_least(count), side.codes, side.times.elements, count, number_of(side.times.type.first),
        step, std::uint32_t{type_.second != scalar::none}, region(keys.memory()));
    return keys;
  }

  const timed_codes& left_;
  key_type type_;
  any_index index_;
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
  std::size_t groups = 1;
  if (!left.key.empty() || !right.key.empty()) {
    // Only one side has `npos`, so it matches nothing.
    const shared_codes coded = code_keys(device, left.key, right.key);
    asked.codes = coded.left.memory();
    offered.codes = coded.right.memory();
    groups = coded.groups;
  }

  const auto on_both_sides = [&](const auto& way) {
    return std::pair{
        rule.way == direction::forward ? region(device) : way.closest(false, rule.exact),
        rule.way == direction::backward ? region(device) : way.closest(true, rule.exact)};
  };
  const asof_sweep sweep{asked, offered, groups};
  const auto [earlier, later] =
      sweep.applies() ? on_both_sides(sweep) : on_both_sides(asof_search(asked, offered));

  const std::size_t count = left.times.size;
  buffer rows(device, sizeof(row), count);
  asof_kernels(device)["choose_rows"](at_least(count), asked.codes, asked.times.elements, count,
                                      offered.codes, offered.times.elements, number_of(type.first),
                                      earlier, later, std::uint32_t{rule.exact}, tolerance,
                                      region(rows.memory()));
  return rows;
}

}  // namespace copse::detail

#include <copse/asof_join.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/sorted_index.hpp>

#include "algorithms/entries.hpp"
#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "launch/library_program.hpp"
#include "relational/asof_sweep.hpp"
#include "relational/shared_codes.hpp"
#include "runtime/key_type.hpp"
#include "runtime/tuning.hpp"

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
    library_program(device, {"relational/asof_keys.cl"})["form_keys"](
        at_least(count), side.codes, side.times.elements, count, number_of(side.times.type.first),
        step, std::uint32_t{type_.second != scalar::none}, region(keys.memory()));
    return keys;
  }

  const timed_codes& left_;
  key_type type_;
  any_index index_;
};

/// As `asof_search`, for short sides on a GPU. It needs no kernels for 128-bit keys, and its few
/// launches take less time than building an index.
class asof_bisection {
 public:
  asof_bisection(const timed_codes& left, const timed_codes& right)
      : left_(left), right_(right), codes_(right.codes), order_(right.codes.owner()) {
    const context& device = codes_.owner();
    const std::size_t count = right.times.size;
    order_ = sort(words_in_order(right.times, region(device), false)).rows;
    if (codes_.null()) {
      return;
    }
    if (!order_.null()) {
      codes_ = region::scratch(device, count, sizeof(row));
      gatherer(right.codes, count, sizeof(row), nullptr)(order_, count, codes_);
    }
    const word_entries by_code = sort({codes_, order_, count, sizeof(row)});
    codes_ = by_code.words;
    order_ = by_code.rows;
  }

  [[nodiscard]] region closest(bool later, bool exact) const {
    const std::size_t count = left_.times.size;
    region found = region::scratch(codes_.owner(), count, sizeof(row));
    asof_kernels(left_)["bisect_rows"](at_least(count), left_.codes, left_.times.elements, count,
                                       codes_, order_, right_.times.elements,
                                       static_cast<std::uint32_t>(right_.times.size),
                                       std::uint32_t{later}, std::uint32_t{exact}, found);
    return found;
  }

 private:
  const timed_codes& left_;
  const timed_codes& right_;
  region codes_;
  region order_;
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
  const bool bisects =
      device.device().kind != device_kind::cpu &&
      std::max(left.times.size, right.times.size) < tuning_of(device).brief_max_rows;
  const auto [earlier, later] = bisects           ? on_both_sides(asof_bisection(asked, offered))
                                : sweep.applies() ? on_both_sides(sweep)
                                                  : on_both_sides(asof_search(asked, offered));

  const std::size_t count = left.times.size;
  buffer rows(device, sizeof(row), count);
  asof_kernels(asked)["choose_rows"](at_least(count), asked.codes, asked.times.elements, count,
                                     offered.codes, offered.times.elements, earlier, later,
                                     std::uint32_t{rule.exact}, tolerance, region(rows.memory()));
  return rows;
}

}  // namespace copse::detail

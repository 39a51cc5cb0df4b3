#include "algorithms/reduce_columns.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/decimal_halves.hpp"
#include "algorithms/masks.hpp"
#include "column/device_column.hpp"
#include "column/moves.hpp"

namespace copse::detail {
namespace {

// For a row that cannot be read as it lies: its codes and masks, a decoded value, and its halves.
constexpr std::size_t prepared_row_bytes = 64;

/// Codes, values or both, which go through the tallies a piece at a time.
class grouped_rows {
 public:
  /// Either region is null if there is no such column. A null value has the code `npos`.
  using visitor = std::function<void(const region& codes, const region& values, std::size_t count)>;

  grouped_rows(std::optional<column> codes, std::size_t groups, std::optional<column> values)
      : codes_(std::move(codes)), groups_(groups), values_(std::move(values)) {
    for (const std::optional<column>& one : {codes_, values_}) {
      if (one) {
        columns_.push_back(*one);
      }
    }
    check_columns(device(), columns_);
    check_group_count(groups);
    if (codes_ && !is_integer(codes_->type().values()) && !is_untyped(*codes_)) {
      throw type_error(
          fmt::format("the codes are of type {}, but must be integers; number the groups "
                      "with a dictionary",
                      codes_->type().name()));
    }
  }

  [[nodiscard]] const context& device() const { return columns_.front().context(); }
  [[nodiscard]] std::size_t size() const { return columns_.front().size(); }
  [[nodiscard]] std::size_t groups() const { return groups_; }

  void add_to(group_tallies& tallies) const {
    for_each(tallies, std::bind_front(&group_tallies::add, &tallies));
  }

  void for_each(const group_tallies& tallies, const visitor& visit) const {
    if (size() == 0) {
      return;
    }
    std::optional<column> categories;
    if (values_ && values_->type().id() == type_id::category) {
      categories = values_->categories().to_device();
    }
    const std::size_t scratch = tallies.scratch_per_row() + (is_plain() ? 0 : prepared_row_bytes);
    for_each_slice(columns_, scratch, [&](std::size_t, std::span<const column> slice) {
      const column& last = slice.back();
      column_parts values;
      if (values_) {
        values = readable_parts(
            categories ? decoded(make_column(device(), last.type(), device_parts(last), categories))
                       : last);
      }
      const std::optional<shared_column> codes = codes_of(slice.front(), values.nulls);
      std::vector<typed_column> given;
      if (codes) {
        given.push_back(*codes);
      }
      if (values_) {
        given.push_back(values.values);
      }
      const region none(device());
      for_each_piece(device(), given, 0, [&](std::size_t, std::span<const device_column> piece) {
        visit(codes ? piece.front().elements : none, values_ ? piece.back().elements : none,
              piece.front().size);
      });
    });
  }

 private:
  [[nodiscard]] bool is_plain() const {
    const auto needs_work = [](const column& one) {
      return one.type().id() == type_id::category || stored(one.type()) == wide_type ||
             may_have_nulls(one);
    };
    return (!codes_ || codes_->type() == type_id::uint32) &&
           std::ranges::none_of(columns_, needs_work);
  }

  /// Nothing if all rows of the slice are of the one group.
  [[nodiscard]] std::optional<shared_column> codes_of(const column& slice,
                                                      const row_mask& skipped) const {
    if (codes_) {
      const converted_key rows = convert(slice, type_id::uint32);
      return filled(device(), rows.keys, either(device(), rows.unusable(device()), skipped), npos);
    }
    if (!skipped) {
      return std::nullopt;
    }
    const shared_column zeros(buffer::zeroed(device(), sizeof(row), slice.size(), sharing::coarse),
                              row_type);
    return filled(device(), zeros, skipped, npos);
  }

  std::optional<column> codes_;
  std::size_t groups_;
  std::optional<column> values_;
  /// Those of the two that there are.
  std::vector<column> columns_;
};

data_type statistic_type(const data_type& values, statistic wanted) {
  if (wanted == statistic::sum) {
    return sum_type(values);
  }
  if (wanted == statistic::mean) {
    if (family_of(values) != type_family::number) {
      throw type_error(fmt::format("there is no mean of {}", values.name()));
    }
    return values.id() == type_id::float32 ? type_id::float32 : type_id::float64;
  }
  if (family_of(values) == type_family::text ||
      (!is_number(stored(values)) && values.id() != type_id::decimal)) {
    throw type_error(fmt::format("there is no {} of {}",
                                 wanted == statistic::minimum ? "minimum" : "maximum",
                                 values.name()));
  }
  return values;
}

void sum_small_integers(const grouped_rows& rows, scalar type, const region& results) {
  results.fill(0, rows.groups() * sizeof(std::int64_t));
  group_tallies tallies = group_tallies::wrapping(results, rows.groups(), type);
  rows.add_to(tallies);
}

/// These two give sums or means.
void sum_numbers(const grouped_rows& rows, const data_type& type, with_counts counted,
                 const region& results) {
  const scalar elements = stored(type).first;
  const bool gives_integers = counted == with_counts::no && !is_floating(elements);
  if (gives_integers && !sum_may_overflow(elements, rows.size())) {
    return sum_small_integers(rows, elements, results);
  }
  group_tallies tallies(rows.device(), rows.groups(), elements, operation::sum, counted);
  rows.add_to(tallies);
  if (gives_integers) {
    tallies.finish_checked(results, 0, overflow_check(rows.device(), sum_type(type)));
  } else {
    tallies.finish(results);
  }
}

void sum_decimals(const grouped_rows& rows, const data_type& type, with_counts counted,
                  const region& results) {
  const context& device = rows.device();
  const bool wide = stored(type) == wide_type;
  group_tallies lows(device, rows.groups(), scalar::i64, operation::sum, counted);
  region high_sums(device);
  if (wide) {
    group_tallies highs(device, rows.groups(), scalar::i64, operation::sum);
    rows.for_each(lows, [&](const region& codes, const region& values, std::size_t count) {
      const decimal_halves halves = split_decimals(values, wide_type, count, region(device));
      highs.add(codes, halves.highs, count);
      lows.add(codes, halves.lows, count);
    });
    high_sums = highs.exact_sums();
  } else {
    rows.add_to(lows);
  }
  const overflow_check check(device, sum_type(type));
  finish_decimal_sums(high_sums, lows, rows.groups(), type.scale(), results, check.flag());
  // No column has rows enough for narrow decimals to overflow.
  if (wide && counted == with_counts::no) {
    check.throw_if_raised();
  }
}

/// Finds the best high halves, and then the best low ones among the rows that have those.
void pick_wide_decimals(const grouped_rows& rows, operation wanted, const region& results,
                        const region& empty) {
  const context& device = rows.device();
  const std::size_t groups = rows.groups();
  const region none(device);
  const decimal_halves best{region::scratch(device, groups, sizeof(std::int64_t)),
                            region::scratch(device, groups, sizeof(std::int64_t)), groups};
  group_tallies highs(device, groups, scalar::i64, wanted, with_counts::yes);
  rows.for_each(highs, [&](const region& codes, const region& values, std::size_t count) {
    highs.add(codes, split_decimals(values, wide_type, count, none).highs, count);
  });
  highs.finish_with_nulls(best.highs, empty);

  group_tallies lows(device, groups, scalar::i64, wanted);
  rows.for_each(lows, [&](const region& codes, const region& values, std::size_t count) {
    const decimal_halves halves = split_decimals(values, wide_type, count, none);
    lows.add(codes_with_highs(codes, halves, best.highs, groups), halves.lows, count);
  });
  lows.finish(best.lows);
  join_decimals(best, results, none);
}

void pick_values(const grouped_rows& rows, key_type type, operation wanted, const region& results,
                 const region& empty) {
  if (type == wide_type) {
    return pick_wide_decimals(rows, wanted, results, empty);
  }
  group_tallies tallies(rows.device(), rows.groups(), type.first, wanted, with_counts::yes);
  rows.add_to(tallies);
  tallies.finish_with_nulls(results, empty);
}

}  // namespace

column reduce_values_by(const std::optional<column>& codes, std::size_t groups,
                        const column& values, statistic wanted) {
  const context& device = values.context();
  if (family_of(values.type()) == type_family::null) {
    return reduce_values_by(codes, groups, only_nulls(device, type_id::float64, values.size()),
                            wanted);
  }
  const data_type& type = values.type().values();
  const data_type result = statistic_type(type, wanted);
  const grouped_rows rows(codes, groups, values);
  column_parts parts{new_column(device, groups, stored(result))};
  if (groups == 0) {
    return make_column(device, result, parts);
  }
  const region results = parts.values.memory(device);
  const with_counts counted = wanted == statistic::mean ? with_counts::yes : with_counts::no;
  if (wanted == statistic::minimum || wanted == statistic::maximum) {
    pick_values(rows, stored(type),
                wanted == statistic::minimum ? operation::minimum : operation::maximum, results,
                parts.nulls.emplace(new_column(device, groups, mask_type)).memory(device));
  } else if (type.id() == type_id::decimal) {
    sum_decimals(rows, type, counted, results);
  } else {
    sum_numbers(rows, type, counted, results);
  }
  return make_column(device, result, parts);
}

column count_rows_by(const column& codes, std::size_t groups) {
  const context& device = codes.context();
  const grouped_rows rows(codes, groups, std::nullopt);
  const shared_column counts = new_column(device, groups, {scalar::i64});
  if (groups != 0) {
    sum_small_integers(rows, scalar::u64, counts.memory(device));
  }
  return make_column(device, type_id::int64, {counts});
}

column reduce_values_by(const shared_column& codes, std::size_t groups, const column& values,
                        statistic wanted) {
  return reduce_values_by(make_column(values.context(), type_id::uint32, {codes}), groups, values,
                          wanted);
}

column count_rows_by(const context& device, const shared_column& codes, std::size_t groups) {
  return count_rows_by(make_column(device, type_id::uint32, {codes}), groups);
}

}  // namespace copse::detail

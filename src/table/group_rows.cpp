#include "table/group_rows.hpp"

#include <algorithm>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "column/moves.hpp"
#include "table/running_folds.hpp"
#include "table/window_bounds.hpp"

namespace copse::detail {
namespace {

/// Numbers of 32 or 64 bits in the order of the values, with a null for a null or a NaN.
column_parts rankable(const column& given) {
  const column values = nans_as_nulls(given);
  const data_type& type = values.type();
  if (type.id() != type_id::category && is_number(stored(type))) {
    return readable_parts(without_loss(values, widened(type)));
  }
  const grouping distinct({&values, 1}, {.nulls = null_keys::skipped, .sorted = true});
  return {distinct.codes(), device_nulls(values)};
}

}  // namespace

const timeline& group_rows::in_blocks(std::uint32_t ignored_bits) const {
  const grouped_rows rows = groups_.rows();
  const std::scoped_lock lock(ordering_);
  return orders_
      .try_emplace(ignored_bits, groups_.codes().memory(rows.device), rows.size, rows.groups,
                   ignored_bits)
      .first->second;
}

column group_rows::running(const request& asked) const {
  const grouped_rows rows = groups_.rows();
  return running_folds(
      rows.device, rows.size, rows.groups,
      [&](std::uint32_t bits) -> const timeline& { return in_blocks(bits); }, asked);
}

shared_column group_rows::shifted_rows(const column& values, std::int64_t by) const {
  const timeline& rows = in_blocks(0);
  const context& device = rows.device();
  check_values(device, values, rows.size());
  shared_column sources = new_column(device, rows.size(), row_type);
  const std::int64_t most = rows.count();
  windows_kernel(device, "shift_rows")(at_least(rows.tour_items()), rows.codes(), rows.starts(),
                                       rows.rows(), rows.tour(), rows.count(),
                                       std::clamp(by, -most, most), sources.memory(device));
  return sources;
}

column group_rows::ranks(const column& values, rank_method method, order wanted) const {
  const context device = groups_.rows().device;
  const std::size_t size = groups_.codes().size;
  check_values(device, values, size);
  const auto [numbers, nulls] =
      rankable(with_typed_values({statistic::count, values}).values.value());
  const shared_column codes = filled(device, groups_.codes(), nulls, npos);
  const timeline rows({codes.memory(device), on_device(device, numbers)}, groups_.size());
  const region ties = window_bounds(rows);
  marked_places firsts(device);
  if (method == rank_method::dense) {
    const region flags = region::scratch(device, size, 1);
    windows_kernel(device, "flag_first_ties")(at_least(size), ties, rows.count(), flags);
    firsts = marked_places(flags, size);
  }
  const shared_column results = new_column(device, size, {scalar::f64});
  windows_kernel(device, "rank_rows")(
      at_least(rows.tour_items()), ties, rows.codes(), rows.starts(), firsts.marks, firsts.before,
      rows.rows(), rows.tour(), rows.count(), method, std::uint32_t{wanted == order::descending},
      results.memory(device));
  return make_column(device, type_id::float64, {results, nulls});
}

}  // namespace copse::detail

#include "table/table_rows.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <copse/select.hpp>

#include "algorithms/filter.hpp"
#include "algorithms/take.hpp"
#include "column/moves.hpp"
#include "column/naming.hpp"
#include "table/grouping.hpp"
#include "table/ordering.hpp"

namespace copse {
namespace detail {
namespace {

// Each may take two words and a flag, and a dictionary has at most 16 columns.
constexpr std::size_t columns_per_grouping = 6;

/// A wide key is numbered a few columns at a time, each time beside the codes so far.
grouping groups_of_any_width(std::span<const column> key, bool with_codes) {
  std::vector<column> part;
  for (std::size_t next = 0;;) {
    const std::size_t end = std::min(next + columns_per_grouping, key.size());
    for (; next < end; ++next) {
      part.push_back(key[next]);
    }
    grouping groups(part, {.with_codes = with_codes || end != key.size()});
    if (end == key.size() || groups.size() == key.front().size()) {
      return groups;
    }
    part = {rows_column(key.front().context(), groups.codes())};
  }
}

}  // namespace

std::vector<column> columns_named(const table& whole, std::span<const std::string> names) {
  std::vector<column> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) {
    columns.push_back(whole[name]);
  }
  return columns;
}

std::vector<column> at_rows(std::span<const column> columns, const shared_column& rows,
                            gaps missing) {
  if (!std::ranges::all_of(columns, &column::on_device)) {
    return take_rows(columns, rows_column(columns.front().context(), rows));
  }
  return gathered(columns, rows, missing);
}

shared_column distinct_rows(std::span<const column> key, keep wanted) {
  const context& device = key.front().context();
  const std::size_t size = key.front().size();
  const grouping groups = groups_of_any_width(key, wanted == keep::last);
  if (wanted == keep::first || groups.size() == size) {
    return groups.firsts();
  }
  const column lasts =
      statistic_by(groups.rows(),
                   {statistic::maximum, rows_column(device, {first_rows(device, size), row_type})});
  return device_parts(
             sort_column(device, column_like(lasts, {readable_values(lasts)}), order::ascending))
      .values;
}

}  // namespace detail

table table::filter(const column& mask) const {
  return {names(), detail::filter_rows(columns(), mask)};
}

table sort(const table& rows, const std::vector<std::string>& by, order wanted) {
  return sort(rows, by, std::vector(by.size(), wanted));
}

table sort(const table& rows, const std::vector<std::string>& by,
           const std::vector<order>& wanted) {
  if (by.empty()) {
    throw usage_error("there is no column to sort by; name one or more");
  }
  const std::vector<column> key = detail::columns_named(rows, by);
  const detail::shared_column places =
      detail::naming([&] { return fmt::format("in the sort by '{}'", fmt::join(by, "', '")); },
                     [&] { return detail::sorted_rows(key, wanted); });
  return {rows.names(), detail::at_rows(rows.columns(), places)};
}

table drop_duplicates(const table& rows, const std::vector<std::string>& by, keep wanted) {
  const std::vector<column> key = by.empty() ? rows.columns() : detail::columns_named(rows, by);
  if (rows.empty()) {
    return rows;
  }
  const detail::shared_column kept = detail::distinct_rows(key, wanted);
  return kept.size == rows.size() ? rows
                                  : table(rows.names(), detail::at_rows(rows.columns(), kept));
}

}  // namespace copse

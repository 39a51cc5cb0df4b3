#include "algorithms/filter.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "algorithms/column_rows.hpp"
#include "algorithms/row_steps.hpp"
#include "algorithms/select.hpp"
#include "algorithms/take.hpp"
#include "column/moves.hpp"
#include "memory/allocation.hpp"

namespace copse {
namespace detail {
namespace {

// If at most one in so many rows is kept, most of a column's sectors are not needed, and fetching
// by a list of rows reads less than a pass over all.
constexpr std::size_t sparse_filter_ratio = 12;
// For so few rows the launches cost most, and one launch fetches several columns by a list of rows.
constexpr std::size_t most_launch_bound_rows = std::size_t{1} << 16;

std::vector<column> all_on_device(std::vector<column> columns) {
  for (column& one : columns) {
    one = one.to_device();
  }
  return columns;
}

shared_column compacted(const row_steps& rows, const selection& kept,
                        const shared_column& elements) {
  shared_column results = new_column(rows.device(), kept.size(), elements.type);
  rows["compact"](rows.shares(), region(elements.device->memory()), elements.first,
                  static_cast<std::uint32_t>(bytes_of(elements.type)), rows.size(), kept.marks(),
                  kept.starts(), results.memory(rows.device()));
  return results;
}

column compacted(const row_steps& rows, const selection& kept, const column& values) {
  const auto [elements, nulls] = device_parts(values);
  column_parts results{compacted(rows, kept, elements)};
  if (nulls) {
    results.nulls = compacted(rows, kept, *nulls);
  }
  return column_like(values, results);
}

/// As `row`s, in one pass, if they are integers that all columns have, and none is null. Blocks.
std::optional<shared_column> present_rows(std::span<const column> columns, const column& rows) {
  std::size_t size = npos;
  for (const column& one : columns) {
    require_same_context(rows.context(), one.context());
    check_row_count(one.size());
    size = std::min(size, one.size());
  }
  if (size == 0 || !is_integer(rows.type()) || may_have_nulls(rows)) {
    return std::nullopt;
  }
  try {
    return row_steps(rows).run(COPSE_ADD, term_of(rows), integer_term(0), type_id::uint32,
                               {.limits = count_limits{0, size - 1}});
  } catch (const overflow_error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<column> filter_rows(std::span<const column> columns, const column& mask) {
  const row_steps rows(mask);
  const context& device = rows.device();
  const column flags = checked_mask(mask);
  check_columns(device, columns);
  if (!columns.empty() && columns[0].size() != mask.size()) {
    throw row_error(fmt::format("the mask has {} rows, but what it selects from has {}",
                                mask.size(), columns[0].size()));
  }
  check_row_count(mask.size());
  const selection kept(rows.true_rows(flags).memory(device), mask.size());
  std::vector<column> results = all_on_device({columns.begin(), columns.end()});
  if (kept.size() == mask.size()) {
    return results;
  }
  const bool spares_launches = columns.size() > 2 && mask.size() <= most_launch_bound_rows;
  const auto goes_by_rows = [&](const column& one) {
    return is_text(stored(one.type())) || spares_launches ||
           kept.size() <= mask.size() / sparse_filter_ratio;
  };
  std::vector<column> fetched;
  std::ranges::copy_if(results, std::back_inserter(fetched), goes_by_rows);
  if (!fetched.empty()) {
    const shared_column listed = new_column(device, kept.size(), row_type);
    kept.list(listed.memory(device));
    fetched = gathered(fetched, listed);
  }
  auto next_fetched = fetched.begin();
  for (column& one : results) {
    one = goes_by_rows(one) ? *next_fetched++ : compacted(rows, kept, one);
  }
  return results;
}

std::vector<column> stride_rows(std::span<const column> columns, std::size_t first,
                                std::size_t count, std::ptrdiff_t step) {
  const int128 last = first + (int128{count} - 1) * step;
  for (const column& one : columns) {
    require_same_context(columns[0].context(), one.context());
    if (count != 0 && (first >= one.size() || last < 0 || last >= one.size())) {
      throw row_error(
          fmt::format("{} rows from row {} in steps of {} asked for, but the column has {}", count,
                      first, step, one.size()));
    }
  }
  if (step != 1 && count > 1 && !columns.empty()) {
    check_row_count(std::max(first, static_cast<std::size_t>(last)) + 1);
    const row_steps rows(columns[0].context(), count);
    return all_on_device(gathered(columns, rows.ramp(first, step, type_id::uint32)));
  }
  std::vector<column> slices;
  for (const column& one : columns) {
    slices.push_back(one.slice(count == 0 ? 0 : first, count).to_device());
  }
  return slices;
}

std::vector<column> select_rows(std::span<const column> columns, const column& mask_or_rows) {
  if (mask_or_rows.type().values() == type_id::boolean) {
    return filter_rows(columns, mask_or_rows);
  }
  const column rows = decoded(mask_or_rows).to_device();
  if (const std::optional<shared_column> present = present_rows(columns, rows)) {
    return all_on_device(gathered(columns, *present));
  }
  if (is_integer(rows.type()) && limits_of(rows.type()).least < 0 && any_true(rows < 0)) {
    throw row_error(
        "one of these rows is negative; to get a null for -1, as joins and searches give it, use "
        "copse.take");
  }
  if (rows.type() == type_id::uint32 && any_true(rows == npos)) {
    throw row_error(fmt::format("row {} asked for, but no column has so many rows", npos));
  }
  return all_on_device(take_rows(columns, rows));
}

}  // namespace detail

column filter(const column& values, const column& mask) {
  return detail::filter_rows({&values, 1}, mask).front();
}

column stride(const column& values, std::size_t first, std::size_t count, std::ptrdiff_t step) {
  return detail::stride_rows({&values, 1}, first, count, step).front();
}

}  // namespace copse

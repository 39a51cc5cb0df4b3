#include "algorithms/filter.hpp"

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/take.hpp"
#include "column/moves.hpp"
#include "memory/allocation.hpp"

namespace copse::detail {
namespace {

std::vector<column> all_on_device(std::vector<column> columns) {
  for (column& one : columns) {
    one = one.to_device();
  }
  return columns;
}

}  // namespace

std::vector<column> filter_rows(std::span<const column> columns, const column& mask) {
  const context& device = mask.context();
  if (mask.type().values() != type_id::boolean) {
    throw type_error(fmt::format("a mask is of bool, but this is of {}", mask.type().name()));
  }
  check_columns(device, columns);
  if (!columns.empty() && columns[0].size() != mask.size()) {
    throw row_error(fmt::format("the mask has {} rows, but what it selects from has {}",
                                mask.size(), columns[0].size()));
  }
  check_row_count(mask.size());
  const column_parts flags = device_parts(decoded(mask));
  const selection kept(filled(device, flags.values, flags.nulls, 0).memory(device), mask.size());
  const shared_column rows = new_column(device, kept.size(), row_type);
  kept.list(rows.memory(device));
  std::vector<column> results;
  for (const column& one : columns) {
    results.push_back(gathered(one, rows).to_device());
  }
  return results;
}

std::vector<column> stride_rows(std::span<const column> columns, std::size_t first,
                                std::size_t count, std::ptrdiff_t step) {
  std::vector<column> results;
  if (step == 1 || count == 0 || columns.empty()) {
    for (const column& one : columns) {
      results.push_back(one.slice(count == 0 ? 0 : first, count).to_device());
    }
    return results;
  }
  const context& device = columns[0].context();
  std::vector<std::int64_t> rows(count);
  for (std::size_t i = 0; i < count; ++i) {
    rows[i] = static_cast<std::int64_t>(first + i * static_cast<std::size_t>(step));
  }
  return select_rows(columns, column(device, rows));
}

std::vector<column> select_rows(std::span<const column> columns, const column& mask_or_rows) {
  if (mask_or_rows.type().values() == type_id::boolean) {
    return filter_rows(columns, mask_or_rows);
  }
  if (is_integer(mask_or_rows.type()) && !exactly(mask_or_rows, type_id::uint64)) {
    throw row_error("one of these rows is negative; to get a null for -1, use copse.take");
  }
  return all_on_device(take_rows(columns, mask_or_rows));
}

}  // namespace copse::detail

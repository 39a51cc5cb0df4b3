#include "table/grouping.hpp"

#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/select.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/take.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "table/ordering.hpp"

namespace copse::detail {
namespace {

/// With one more column, if any row needs it, which differs for each row with a missing value.
std::vector<column> with_missing_apart(std::span<const column> key) {
  const context& device = key.front().context();
  std::vector<column> columns(key.begin(), key.end());
  row_mask missing;
  for (const column& one : key) {
    if (is_float(one.type().values()) || is_time(one.type())) {
      missing = either(device, missing, device_nulls(nans_as_nulls(one)));
    }
  }
  if (missing) {
    const shared_column rows(first_rows(device, missing->size), row_type);
    columns.push_back(make_column(device, type_id::uint32,
                                  {filled(device, rows, flag_equal(device, *missing, 0), npos)}));
  }
  return columns;
}

column as_rows(const context& device, const shared_column& rows) {
  return make_column(device, type_id::uint32, {rows});
}

}  // namespace

grouping::grouping(std::span<const column> key, const grouping_options& options)
    : device_(key.front().context()) {
  {
    const key_table table(
        options.missing_apart ? with_missing_apart(key) : std::vector(key.begin(), key.end()),
        options.nulls, {.codes = options.with_codes, .firsts = true, .searched = false});
    codes_ = table.codes();
    firsts_ = table.firsts();
  }
  if (options.sorted) {
    sort(key, options.with_codes);
  }
}

void grouping::sort(std::span<const column> key, bool with_codes) {
  const shared_column order =
      sorted_rows(size() == key.front().size() ? std::vector(key.begin(), key.end())
                                               : take_rows(key, as_rows(device_, firsts_)));
  firsts_ = gathered(device_, firsts_, order);
  if (with_codes) {
    const column places = as_rows(device_, order);
    codes_ = gathered(device_, sorted_rows({&places, 1}), codes_, npos);
  }
}

column grouping::counts() const { return count_rows_by(device_, codes_, size()); }

column grouping::reduce(const column& values, statistic wanted) const {
  check_columns(device_, {&values, 1});
  if (values.size() != codes_.size) {
    throw usage_error(
        fmt::format("{} keys came with {} values; give one for each", codes_.size, values.size()));
  }
  return column_statistic(device_, as_rows(device_, codes_), size(), values, wanted);
}

}  // namespace copse::detail

#include "table/grouping.hpp"

#include <cmath>
#include <random>
#include <vector>

#include <copse/select.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/entries.hpp"
#include "algorithms/take.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "column/piece_cutter.hpp"
#include "memory/staging.hpp"
#include "table/ordering.hpp"

namespace copse::detail {
namespace {

// A sample takes some ten launches.
constexpr std::size_t least_sampled_rows = std::size_t{1} << 18;
// A hash table drops repeats in less time than a sort takes over them.
constexpr double most_rows_per_sorted_key = 1.5;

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
    columns.push_back(
        rows_column(device, filled(device, rows, flag_equal(device, *missing, 0), npos)));
  }
  return columns;
}

/// Whether a hash table would leave nearly all of the rows to be sorted.
bool sorts_at_once(std::span<const column> key, const grouping_options& options) {
  const column& only = key.front();
  const key_type type = stored(only.type());
  return options.sorted && !options.with_codes && !options.missing_apart && key.size() == 1 &&
         is_key(type) && only.type().id() != type_id::category &&
         only.size() * bytes_of(type) <= most_piece_scratch(only.context()) &&
         !may_have_nulls(only) &&
         rows_per_key(only).value_or(most_rows_per_sorted_key) < most_rows_per_sorted_key;
}

shared_column firsts_in_order(const column& key) {
  const context& device = key.context();
  const shared_column values = readable_values(key);
  const device_column given{values.type, values.size,
                            reach_column(device, values, bytes_of(values.type)), region(device)};
  const word_entries kept = distinct(detail::sort(words_in_order(given, region(device), false)));
  shared_column firsts = new_column(device, kept.size, row_type);
  copy_rows(kept, firsts.memory(device));
  return firsts;
}

}  // namespace

std::optional<double> rows_per_key(const column& key) {
  if (key.size() < least_sampled_rows || key.size() >= npos) {
    return std::nullopt;
  }
  // This gives 32 equal pairs for each further row with a key. The gaps vary, so that neither runs
  // nor periods hide them.
  const auto step = static_cast<std::size_t>(std::sqrt(key.size()) / 8);
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<row> rows;
  for (std::size_t next = 0; next < key.size(); next += 1 + random() % (2 * step - 1)) {
    rows.push_back(static_cast<row>(next));
  }
  const column wanted = borrowed(key.context(), {{rows.data(), nullptr, rows.size()}, row_type});
  const std::size_t kept = key_table(take_rows({&key, 1}, wanted), null_keys::equal).size();
  return 1 + static_cast<double>(rows.size() - kept) / 32;
}

grouping::grouping(std::span<const column> key, const grouping_options& options)
    : device_(key.front().context()) {
  if (sorts_at_once(key, options)) {
    firsts_ = firsts_in_order(key.front());
    return;
  }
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
                                               : take_rows(key, rows_column(device_, firsts_)));
  firsts_ = gathered(device_, firsts_, order);
  if (with_codes) {
    const column places = rows_column(device_, order);
    codes_ = gathered(device_, sorted_rows({&places, 1}), codes_, npos);
  }
}

grouped_rows grouping::rows() const {
  return {device_, rows_column(device_, codes_), codes_.size, size(), true};
}

}  // namespace copse::detail

#include "table/heads.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/select.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/entries.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/tally_results.hpp"
#include "algorithms/transfer.hpp"
#include "column/device_column.hpp"
#include "column/moves.hpp"
#include "launch/library_program.hpp"
#include "runtime/tuning.hpp"
#include "table/ordering.hpp"

namespace copse::detail {
namespace {

// About k * ln(k) rows of each group pass its bar. With fewer rows than so many times k, or a
// larger k, the bars save the sort too little.
constexpr std::size_t least_rows_per_hand = 8;
constexpr std::size_t most_hands = 1024;

kernel heads_kernel(const context& device, std::string_view name) {
  return library_program(device, {"table/heads.cl"})[name];
}

/// Flags the nulls, and most of the rows that cannot be among the first: see
/// kernels/table/heads.cl.
shared_column beaten_rows(const grouped_rows& rows, std::uint32_t hands,
                          const std::optional<shared_column>& numbers, const row_mask& nulls,
                          bool descending) {
  const context& device = rows.device;
  const auto size = static_cast<std::uint32_t>(rows.size);
  const region codes = readable_values(rows.codes.value()).memory(device);
  const region elements = memory_of(device, numbers);
  const region skipped = memory_of(device, nulls);
  const key_type type = numbers ? numbers->type : row_type;

  const region dealt = region::scratch(device, size, sizeof(row));
  heads_kernel(device, "deal_rows")(at_least(size), codes, size, hands, dealt);
  group_tally best(device, descending ? tallied::maximum : tallied::minimum, size, type);
  const coded_piece piece({dealt, sizeof(row)}, size, rows.groups * hands, best.visits());
  best.add(piece, {numbers ? piece.arranged({elements, bytes_of(type)}) : piece.row_numbers(),
                   placed_elements(device), piece.arranged({skipped, 1})});
  const region bars = region::scratch(device, rows.groups, sizeof(std::uint64_t));
  heads_kernel(device, "find_bars")(at_least(rows.groups), best_of(best, nullptr).memory(device),
                                    static_cast<std::uint32_t>(rows.groups), hands,
                                    number_of(type.first), std::uint32_t{descending}, bars);
  shared_column flags = new_column(device, size, mask_type);
  heads_kernel(device, "flag_beaten")(at_least(size), codes, elements, skipped, size,
                                      number_of(type.first), std::uint32_t{descending}, bars,
                                      flags.memory(device));
  return flags;
}

row_mask rows_to_drop(const grouped_rows& rows, std::size_t count, std::span<const column> by,
                      bool descending) {
  row_mask nulls = nulls_of_any(by);
  const bool has_bars =
      by.empty() || (is_number(stored(by[0].type())) && by[0].type().id() != type_id::category);
  if (!has_bars || count > most_hands || rows.size < tuning_of(rows.device).brief_max_rows ||
      rows.size > most_coded_rows || rows.groups * count > rows.size / least_rows_per_hand) {
    return nulls;
  }
  return beaten_rows(rows, static_cast<std::uint32_t>(count),
                     by.empty() ? std::nullopt : std::optional(readable_values(by[0])), nulls,
                     descending);
}

}  // namespace

shared_column heads_of(const grouping& groups, std::size_t count, std::span<const column> by,
                       order wanted) {
  const grouped_rows rows = groups.rows();
  const context& device = rows.device;
  check_columns(device, by);
  if (!by.empty() && by[0].size() != rows.size) {
    throw usage_error(fmt::format("{} keys came with {} values to order by; give one for each key",
                                  rows.size, by[0].size()));
  }
  if (by.empty() && wanted == order::descending) {
    throw usage_error("descending needs values to order by; give them too");
  }
  if (count == 0 || rows.groups == 0) {
    return new_column(device, 0, row_type);
  }
  std::vector<column> key;
  std::ranges::transform(by, std::back_inserter(key), &column::to_device);
  const kept_rows left(device, rows_to_drop(rows, count, key, wanted == order::descending));
  shared_column order = left.rows().value_or(shared_column());
  if (!left.rows()) {
    order = key.empty() ? shared_column(first_rows(device, rows.size), row_type)
                        : sorted_rows(key, wanted);
  } else if (!key.empty()) {
    std::ranges::for_each(key, [&](column& one) { one = gathered(one, order); });
    order = gathered(device, order, sorted_rows(key, wanted));
  }
  const word_entries by_group = sort(gathered_words(
      {groups.codes().memory(device), order.memory(device), order.size, sizeof(row)}, false));
  const shared_column late = new_column(device, order.size, mask_type);
  heads_kernel(device, "flag_late")(
      at_least(order.size), by_group.words, static_cast<std::uint32_t>(order.size),
      static_cast<std::uint32_t>(std::min(count, order.size)), late.memory(device));
  const shared_column sorted = new_column(device, order.size, row_type);
  copy_rows(by_group, sorted.memory(device));
  return kept_rows(device, late).of(sorted);
}

}  // namespace copse::detail

#include <algorithm>
#include <array>

#include <copse/error.hpp>
#include <copse/reduce.hpp>

#include <fmt/core.h>

#include "algorithms/scan.hpp"
#include "algorithms/tally_results.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "memory/allocation.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

void check_groups(const typed_column& codes, std::size_t groups,
                  const std::optional<typed_column>& values, const buffer& totals) {
  check_column(codes, key_type_of<row>(), "codes");
  if (values) {
    check_numbers(*values, "values");
    if (values->size != codes.size) {
      throw usage_error(fmt::format("{} codes came with {} values; give one value for each code",
                                    codes.size, values->size));
    }
  }
  check_group_count(groups);
  if (codes.device == &totals || (values && values->device == &totals)) {
    throw usage_error("the totals are also an input; give them an array of their own");
  }
}

}  // namespace

void reduce_groups(const context& device, const typed_column& codes, std::size_t groups,
                   const std::optional<typed_column>& values, operation wanted, buffer& totals) {
  check_groups(codes, groups, values, totals);
  const scalar type = values ? values->type.first : scalar::u64;
  check_column(typed_column{{nullptr, &totals}, {result_of(type, wanted)}},
               {result_of(type, wanted)}, "totals");
  totals.memory()->lend(device, access::write);
  const std::array columns{codes, values.value_or(codes)};
  for (const typed_column& one : columns) {
    check_readable(device, one);
  }
  if (groups == 0) {
    return;
  }

  const std::size_t known = totals.size();
  totals.resize(std::max(known, groups));
  try {
    const region results(totals.memory());
    const bool sums_integers = wanted == operation::sum && !is_floating(type);
    const bool checked = result_of(type, wanted) == scalar::i64 && sums_integers &&
                         (known != 0 || sum_may_overflow(type, codes.size));
    const bool straight = sums_integers && !checked;
    group_tally tally = straight
                            ? group_tally::wrapping(totals, type)
                            : group_tally(device, static_cast<tallied>(wanted), SIZE_MAX, {type});
    group_tally leads(device, tallied::lead, codes.size, {type});
    const group_tally* scale = wanted == operation::sum && is_floating(type) ? &leads : nullptr;
    const placed_elements absent(device);
    const auto add = [&](const coded_piece& piece, const placed_elements& given) {
      const placed_elements numbers = piece.arranged(given);
      if (scale != nullptr) {
        leads.add(piece, {numbers, absent, absent});
      }
      tally.add(piece, {numbers, absent, absent, scale});
    };
    add({absent, 0, groups, 0}, absent);
    for_each_piece(device, std::span(columns).first(values ? 2 : 1),
                   2 * coded_piece::scratch_per_row(groups),
                   [&](std::size_t, std::span<const device_column> piece) {
                     add({{piece[0].elements, sizeof(row)}, piece[0].size, groups, tally.visits()},
                         values ? placed_elements(piece[1].elements, bytes_of(type)) : absent);
                   });
    if (!straight) {
      const std::optional<overflow_check> check =
          checked ? std::optional(overflow_check(device, type_id::int64)) : std::nullopt;
      finish_into(tally, scale, results, known, check ? &*check : nullptr);
    }
  } catch (...) {
    totals.resize(known);
    throw;
  }
}

}  // namespace copse::detail

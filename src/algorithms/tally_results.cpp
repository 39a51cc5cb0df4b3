#include "algorithms/tally_results.hpp"

#include <algorithm>

#include "algorithms/decimal_halves.hpp"
#include "algorithms/scan.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

void finish_tallies(const group_tally& tally, const group_tally* leads, const group_tally* counts,
                    scalar result, const region& totals, std::size_t known = 0,
                    const overflow_check* check = nullptr) {
  const context& device = tally.device();
  library_program(device, {"algorithms/tally_results.cl"})["finish_tallies"](
      at_least(tally.groups()), tally.limbs(), tally.width(), limbs_of(device, leads),
      limbs_of(device, counts), tally.groups(), tallied_type(tally.type()), number_of(result),
      tally.kind(), known, check != nullptr ? check->least() : std::int64_t{0}, totals,
      check != nullptr ? check->flag() : region(device));
}

}  // namespace

void finish_into(const group_tally& tally, const group_tally* leads, const region& totals,
                 std::size_t known, const overflow_check* check) {
  const scalar result = result_of(tally.type().first, static_cast<operation>(tally.kind()));
  const std::size_t bytes = bytes_of(result);
  const bool keeps_old = check != nullptr && known != 0;
  const region results =
      keeps_old ? region::scratch(tally.device(), tally.groups(), bytes) : totals;
  if (keeps_old) {
    results.copy_from(totals, std::min<std::size_t>(known, tally.groups()) * bytes);
  }
  finish_tallies(tally, leads, nullptr, result, results, known, check);
  if (check != nullptr) {
    check->throw_if_raised();
  }
  if (keeps_old) {
    totals.copy_from(results, tally.groups() * bytes);
  }
}

shared_column sums_of(const group_tally& sums, const group_tally* leads, const data_type& values) {
  const context& device = sums.device();
  const data_type type = sum_type(values);
  if (sums.width() == 2) {
    return sums.words(stored(type));
  }
  shared_column results = new_column(device, sums.groups(), stored(type));
  // No column has rows enough for narrow decimals to overflow.
  const bool is_decimal = type.id() == type_id::decimal;
  const std::optional<overflow_check> check =
      (is_decimal ? sums.type() == wide_type : !is_float(type))
          ? std::optional(overflow_check(device, type))
          : std::nullopt;
  if (!is_decimal) {
    finish_into(sums, leads, results.memory(device), 0, check ? &*check : nullptr);
    return results;
  }
  finish_decimal_sums(sums, nullptr, values.scale(), results.memory(device),
                      check ? check->flag() : region(device));
  if (check) {
    check->throw_if_raised();
  }
  return results;
}

shared_column means_of(const group_tally& sums, const group_tally* leads, const group_tally& counts,
                       const data_type& values, scalar result) {
  const context& device = sums.device();
  shared_column results = new_column(device, sums.groups(), {result});
  if (values.id() == type_id::decimal) {
    finish_decimal_sums(sums, &counts, values.scale(), results.memory(device), region(device));
  } else {
    finish_tallies(sums, leads, &counts, result, results.memory(device));
  }
  return results;
}

shared_column best_of(const group_tally& merits, const group_tally* counts) {
  shared_column results = new_column(merits.device(), merits.groups(), merits.type());
  finish_tallies(merits, nullptr, counts, merits.type().first, results.memory(merits.device()));
  return results;
}

}  // namespace copse::detail

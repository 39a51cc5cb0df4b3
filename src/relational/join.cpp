#include <copse/join.hpp>

#include <optional>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/entries.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/select.hpp"
#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/offsets.hpp"
#include "memory/answer_room.hpp"
#include "relational/shared_codes.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// A work-item writes half a sector of a GPU's memory, for one search among the offsets.
constexpr std::size_t pairs_per_item = 4;

library_program join_kernels(const context& device) {
  return {device, {"relational/join.cl"}, {{"SHARE", pairs_per_item}}};
}

/// One side's rows, if those of `sides` fit, with the copies that the caller plans.
buffer room_for_side(const context& device, std::uint64_t pairs, std::size_t sides) {
  try {
    require_answer_room(device, pairs, sides * sizeof(row));
    return {device, sizeof(row), pairs};
  } catch (const out_of_memory& cause) {
    throw out_of_memory(fmt::format("the join has {} pairs: {}", pairs, cause.what()));
  }
}

pair_buffers room_for_pairs(const context& device, std::uint64_t pairs) {
  buffer left = room_for_side(device, pairs, 2);
  return {std::move(left), room_for_side(device, pairs, 1)};
}

typed_column codes_of(const coded_side& side) {
  return {{nullptr, &side.codes, side.size()}, key_type_of<row>()};
}

/// How many of the side's rows have each code.
buffer rows_by_code(const coded_side& side, std::size_t groups) {
  buffer counts(side.codes.owner(), sizeof(std::uint64_t), 0);
  reduce_groups(counts.owner(), codes_of(side), groups, std::nullopt, operation::sum, counts);
  return counts;
}

/// The rows of `side` that have a partner in `other`, or else those that have none.
selection partnered(const coded_side& side, const coded_side& other, std::size_t groups,
                    bool wanted) {
  const context& device = side.codes.owner();
  if (other.complete) {
    return {region(flag_equal(device, codes_of(side), npos, !wanted).memory()), side.size()};
  }
  const region counts(rows_by_code(other, groups).memory());
  const region flags = region::scratch(device, side.size(), 1);
  join_kernels(device)["flag_partnered"](at_least(side.size()), side.memory(), side.size(), counts,
                                         std::uint32_t{wanted}, flags);
  return {flags, side.size()};
}

/// The right rows that have a code, by code and then by row.
region grouped_right_rows(const shared_codes& coded) {
  const context& device = coded.right.codes.owner();
  word_entries rows{coded.right.memory(), region(device), coded.right.size(), sizeof(row)};
  if (!coded.right.complete) {
    const selection kept = partnered(coded.right, coded.left, coded.groups, true);
    rows.rows = region::scratch(device, kept.size(), sizeof(row));
    kept.list(rows.rows);
    rows.size = kept.size();
    rows = gathered_words(rows, false);
  }
  rows = sort(std::move(rows));
  if (rows.rows.null()) {
    rows.rows = region::scratch(device, rows.size, sizeof(row));
    count_up(rows.rows, rows.size);
  }
  return rows.rows;
}

/// Where each right key is there once, a left row's code is its partner. Leaves room for `more`.
pair_buffers pair_with_distinct(shared_codes coded, bool keeps_unmatched, std::size_t more) {
  const coded_side& left = coded.left;
  const std::optional<selection> matched =
      keeps_unmatched ? std::nullopt
                      : std::optional(partnered(left, coded.right, coded.groups, true));
  if (!matched || matched->size() == left.size()) {
    buffer rows = room_for_side(left.codes.owner(), left.size() + more, more == 0 ? 1 : 2);
    count_up(region(rows.memory()), left.size());
    if (more == 0) {
      return {std::move(rows), std::move(coded.left.codes)};
    }
    buffer partners = room_for_side(rows.owner(), rows.size(), 1);
    region(partners.memory()).copy_from(left.memory(), left.size() * sizeof(row));
    return {std::move(rows), std::move(partners)};
  }
  pair_buffers pairs = room_for_pairs(left.codes.owner(), matched->size() + more);
  const region rows(pairs.left.memory());
  matched->list(rows);
  gatherer(left.memory(), left.size(), sizeof(row), nullptr)(rows, matched->size(),
                                                             region(pairs.right.memory()));
  return pairs;
}

/// The same for any keys.
pair_buffers pair_with_groups(const shared_codes& coded, bool keeps_unmatched, std::size_t more) {
  const context& device = coded.left.codes.owner();
  const std::size_t rows = coded.left.size();
  const library_program kernels = join_kernels(device);
  const region starts = region::scratch(device, coded.groups + 1, sizeof(std::uint64_t));
  exclusive_scan(
      {region(rows_by_code(coded.right, coded.groups).memory()), coded.groups, scalar::u64}, starts,
      coded.groups + 1);
  const region firsts = region::scratch(device, rows, sizeof(row));
  const region offsets = region::scratch(device, rows + 1, sizeof(std::uint64_t));
  kernels["count_pairs"](at_least(rows), coded.left.memory(), rows, starts,
                         std::uint64_t{keeps_unmatched}, firsts, offsets);
  const std::uint64_t total = scan_with_total(offsets, rows);

  const region grouped = grouped_right_rows(coded);
  pair_buffers pairs = room_for_pairs(device, total + more);
  kernels["list_pairs"](at_least(divide_up(total, pairs_per_item)), offsets, rows, total, firsts,
                        grouped, region(pairs.left.memory()), region(pairs.right.memory()));
  return pairs;
}

}  // namespace

pair_buffers join_keys(const context& device, std::span<const typed_column> left,
                       std::span<const typed_column> right, how kind) {
  shared_codes coded = code_keys(device, left, right);
  if (kind == how::semi || kind == how::anti) {
    const selection kept = partnered(coded.left, coded.right, coded.groups, kind == how::semi);
    pair_buffers pairs{{device, sizeof(row), kept.size()}, {device, sizeof(row), 0}};
    kept.list(region(pairs.left.memory()));
    return pairs;
  }

  std::optional<selection> lonely;
  if (kind == how::outer) {
    lonely = partnered(coded.right, coded.left, coded.groups, false);
  }
  const std::size_t more = lonely ? lonely->size() : 0;
  const bool distinct = coded.right.complete && coded.groups == coded.right.size();
  pair_buffers pairs = distinct ? pair_with_distinct(std::move(coded), kind != how::inner, more)
                                : pair_with_groups(coded, kind != how::inner, more);
  if (more != 0) {
    const std::size_t end = (pairs.left.size() - more) * sizeof(row);
    const region rows = region::scratch(device, more, sizeof(row));
    lonely->list(rows);
    region(pairs.left.memory()).from(end).fill(0xFF, more * sizeof(row));
    region(pairs.right.memory()).from(end).copy_from(rows, more * sizeof(row));
  }
  return pairs;
}

pair_buffers expand_matches(const context& device, const typed_column& offsets,
                            const typed_column& rows) {
  check_column(offsets, {scalar::u64}, "offsets");
  check_column(rows, key_type_of<row>(), "rows");
  check_offsets(offsets, rows.size, {"queries", "rows"});
  const std::size_t queries = offsets.size - 1;
  check_row_count(queries);
  const region starts = region::of(device, offsets, sizeof(std::uint64_t));
  if (starts.element<std::uint64_t>() != 0 || starts.element<std::uint64_t>(queries) != rows.size) {
    throw usage_error(
        fmt::format("the offsets of the matches must run from 0 to their {} rows", rows.size));
  }
  pair_buffers pairs = room_for_pairs(device, rows.size);
  pairs.right.copy_in(0, rows);
  const region none(device);
  join_kernels(device)["list_pairs"](at_least(divide_up(rows.size, pairs_per_item)), starts,
                                     queries, rows.size, none, none, region(pairs.left.memory()),
                                     none);
  return pairs;
}

}  // namespace copse::detail

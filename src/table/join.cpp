#include "table/join.hpp"

#include <numeric>
#include <optional>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/entries.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/select.hpp"
#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "column/offsets.hpp"
#include "launch/stretches.hpp"
#include "memory/answer_room.hpp"
#include "runtime/arithmetic.hpp"
#include "table/few_keys.hpp"
#include "table/key_pairs.hpp"

namespace copse::detail {
namespace {

// A work-item writes half a sector of a GPU's memory, for one search among the offsets.
constexpr std::size_t pairs_per_item = 4;

library_program join_kernels(const context& device) {
  return {device, {"table/join.cl"}, {{"SHARE", pairs_per_item}}};
}

/// One side's rows, if those of `sides` fit, with the copies that the caller plans.
buffer room_for_side(const context& device, std::uint64_t pairs, std::size_t sides,
                     const wide_room& wide = {}) {
  try {
    // Wide rows are the planned copies.
    require_answer_room(device, pairs, wide ? 0 : sides * sizeof(row));
    return wide ? wide(pairs) : buffer(device, sizeof(row), pairs);
  } catch (const out_of_memory& cause) {
    throw out_of_memory(fmt::format("the join has {} pairs: {}", pairs, cause.what()));
  }
}

library_program partner_kernels(const context& device) { return {device, {"table/partners.cl"}}; }

partner_counts count_partners(const context& device, const shared_column& codes) {
  const stretches cut(device, codes.size);
  const region counts = region::scratch(device, cut.groups(), sizeof(std::uint32_t));
  partner_kernels(device)["count_partners"](cut.range(device), codes.memory(device), cut, counts);
  std::vector<std::uint32_t> each(cut.groups());
  counts.download(each.data(), each.size() * sizeof(std::uint32_t));
  return {std::reduce(each.begin(), each.end()), cut, counts};
}

/// How many of the rows have each code.
region rows_by_code(const context& device, const shared_column& codes, std::size_t groups) {
  buffer counts(device, sizeof(std::uint64_t), 0);
  reduce_groups(device, codes, groups, std::nullopt, operation::sum, counts);
  return region(counts.memory());
}

/// The rows that have a code, or else those that have none.
selection with_codes(const context& device, const shared_column& codes, bool wanted) {
  return {flag_equal(device, codes, npos, !wanted).memory(device), codes.size};
}

/// The rows whose code is among the `others`, or else the rest.
selection partnered(const context& device, const shared_column& codes, const shared_column& others,
                    std::size_t groups, bool others_have_all, bool wanted) {
  if (others_have_all) {
    return with_codes(device, codes, wanted);
  }
  const region flags = region::scratch(device, codes.size, 1);
  join_kernels(device)["flag_partnered"](at_least(codes.size), codes.memory(device), codes.size,
                                         rows_by_code(device, others, groups),
                                         std::uint32_t{wanted}, flags);
  return {flags, codes.size};
}

}  // namespace

pair_buffers room_for_pairs(const context& device, std::uint64_t pairs, const wide_room& wide) {
  buffer left = room_for_side(device, pairs, 2, wide);
  return {std::move(left), room_for_side(device, pairs, 1, wide)};
}

joined_rows rows_in(pair_buffers pairs, bool keeps_left) {
  const key_type type =
      pairs.left.element_bytes() == sizeof(row) ? row_type : key_type{scalar::i64};
  return {{std::move(pairs.left), type}, {std::move(pairs.right), type}, keeps_left};
}

joined_rows left_rows_alone(const context& device, const selection& kept, std::size_t lefts) {
  pair_buffers pairs{{device, sizeof(row), kept.size()}, {device, sizeof(row), 0}};
  kept.list(region(pairs.left.memory()));
  return rows_in(std::move(pairs), kept.size() == lefts);
}

void end_with_right_rows(const context& device, const joined_rows& pairs, const selection& lonely) {
  const std::size_t more = lonely.size();
  if (more != 0) {
    const std::size_t end = (pairs.left.size - more) * sizeof(row);
    const region rows = region::scratch(device, more, sizeof(row));
    lonely.list(rows);
    pairs.left.memory(device).from(end).fill(0xFF, more * sizeof(row));
    pairs.right.memory(device).from(end).copy_from(rows, more * sizeof(row));
  }
}

region rows_below_codes(const context& device, const shared_column& codes, std::size_t groups) {
  region starts = region::scratch(device, groups + 1, sizeof(std::uint64_t));
  exclusive_scan({rows_by_code(device, codes, groups), groups, scalar::u64}, starts, groups + 1);
  return starts;
}

partner_lists::partner_lists(const shared_column& codes, std::size_t groups,
                             const kept_rows* numbered)
    : device_(codes.device->owner()),
      codes_(codes),
      groups_(groups),
      has_all_(numbered != nullptr),
      present_(has_all_ ? numbered->rows() : std::nullopt) {}

const partner_lists::grouped_rows& partner_lists::grouped() const {
  const std::lock_guard lock(grouping_);
  if (grouped_) {
    return *grouped_;
  }
  const region starts = rows_below_codes(device_, codes_, groups_);
  word_entries rows{codes_.memory(device_), region(device_), codes_.size, sizeof(row)};
  if (!has_all_ || present_) {
    const selection kept = with_codes(device_, codes_, true);
    rows.rows = region::scratch(device_, kept.size(), sizeof(row));
    kept.list(rows.rows);
    rows.size = kept.size();
    rows = gathered_words(rows, false);
  }
  rows = sort(std::move(rows));
  if (rows.rows.null()) {
    rows.rows = region::scratch(device_, rows.size, sizeof(row));
    count_up(rows.rows, rows.size);
  }
  return grouped_.emplace(grouped_rows{starts, rows.rows});
}

joined_rows partner_lists::pair_distinct(const coded_left& left, bool keeps_unmatched,
                                         std::size_t more, const wide_room& wide) const {
  const std::size_t size = left.codes.size;
  // A left row's code is its partner's place among the right rows that have one.
  if (!keeps_unmatched) {
    const auto [matched, cut, each] =
        left.counts ? *left.counts : count_partners(device_, left.codes);
    if (matched != size || wide) {
      pair_buffers pairs = room_for_pairs(device_, matched, wide);
      partner_kernels(device_)["list_partners"](
          cut.range(device_), left.codes.memory(device_), cut, each, memory_of(device_, present_),
          wide ? 1U : 0U, region(pairs.left.memory()), region(pairs.right.memory()));
      return rows_in(std::move(pairs), matched == size);
    }
  }
  const shared_column partners =
      present_ ? gathered(device_, *present_, left.codes, npos) : left.codes;
  buffer rows = room_for_side(device_, size + more, more == 0 ? 1 : 2);
  count_up(region(rows.memory()), size);
  if (more == 0) {
    return {{std::move(rows), row_type}, partners, true};
  }
  buffer longer = room_for_side(device_, rows.size(), 1);
  longer.copy_in(0, partners);
  return rows_in({std::move(rows), std::move(longer)});
}

joined_rows partner_lists::pair_groups(const shared_column& left_codes, bool keeps_unmatched,
                                       std::size_t more) const {
  const std::size_t rows = left_codes.size;
  const library_program kernels = join_kernels(device_);
  const grouped_rows& lists = grouped();
  const region firsts = region::scratch(device_, rows, sizeof(row));
  const region offsets = region::scratch(device_, rows + 1, sizeof(std::uint64_t));
  kernels["count_pairs"](at_least(rows), left_codes.memory(device_), rows, lists.starts,
                         std::uint64_t{keeps_unmatched}, firsts, offsets);
  const std::uint64_t total = scan_with_total(offsets, rows);
  pair_buffers pairs = room_for_pairs(device_, total + more);
  kernels["list_pairs"](at_least(divide_up(total, pairs_per_item)), offsets, rows, total, firsts,
                        lists.rows, region(pairs.left.memory()), region(pairs.right.memory()));
  return rows_in(std::move(pairs), keeps_unmatched && total + more == rows);
}

joined_rows partner_lists::pair_with(const coded_left& left, how kind,
                                     const wide_room& wide) const {
  if (kind == how::semi || kind == how::anti) {
    return left_rows_alone(
        device_, partnered(device_, left.codes, codes_, groups_, has_all_, kind == how::semi),
        left.codes.size);
  }

  std::optional<selection> lonely;
  if (kind == how::outer) {
    lonely = partnered(device_, codes_, left.codes, groups_, left.has_all, false);
  }
  const std::size_t more = lonely ? lonely->size() : 0;
  const bool distinct = has_all_ && groups_ == (present_ ? present_->size : codes_.size);
  joined_rows pairs = distinct ? pair_distinct(left, kind != how::inner, more, wide)
                               : pair_groups(left.codes, kind != how::inner, more);
  if (lonely) {
    end_with_right_rows(device_, pairs, *lonely);
  }
  return pairs;
}

join_index::join_index(std::span<const column> right, null_keys nulls, std::size_t searches)
    : table_(right, nulls, {.codes = true, .searches = searches}),
      partners_(table_.codes(), table_.size(), &table_.present()) {}

joined_rows join_index::probe(std::span<const column> left, how kind, const wide_room& wide) const {
  check_row_count(left.front().size());
  return partners_.pair_with({table_.find(left)}, kind, wide);
}

joined_rows join_columns(std::span<const column> left, std::span<const column> right, how kind,
                         null_keys nulls, const wide_room& wide) {
  const std::vector<column> rights = padded_like(right, left);
  check_row_count(left.front().size());
  check_row_count(right.front().size());
  if (const std::optional<few_codes> few = number_few(rights, nulls, left)) {
    const context& device = left.front().context();
    stretches whole(device, few->found.size);
    whole.per_group = std::max(whole.count, 1U);
    const kept_rows present(device,
                            nulls == null_keys::skipped ? nulls_of_any(rights) : row_mask());
    return partner_lists(few->codes, few->firsts.size, &present)
        .pair_with({few->found, false, partner_counts{few->matched, whole, few->matched_there}},
                   kind, wide);
  }
  // Distinct right keys are their own codes, which spares a join the grouping of its rows.
  if (2 * left.front().size() >= right.front().size()) {
    const std::size_t searches = left.front().on_device() ? left.front().size() : 0;
    return join_index(rights, nulls, searches).probe(left, kind, wide);
  }
  const key_table table(padded_like(left, right), nulls, {.codes = true});
  return partner_lists(table.find(rights), table.size(), nullptr)
      .pair_with({table.codes(), true}, kind);
}

traced_pairs trace_pairs(const context& device, const joined_rows& pairs, row left_size) {
  const std::size_t count = pairs.left.size;
  traced_pairs traced{new_column(device, count, row_type), new_column(device, count, row_type)};
  join_kernels(device)["trace_pairs"](at_least(count), pairs.left.memory(device),
                                      pairs.right.memory(device), count, left_size,
                                      traced.either.memory(device), traced.origins.memory(device));
  return traced;
}

pair_buffers join_keys(const context& device, std::span<const typed_column> left,
                       std::span<const typed_column> right, how kind) {
  const auto [lefts, rights] = borrowed_keys(device, left, right);
  const joined_rows pairs = join_columns(lefts, rights, kind, null_keys::skipped);
  return {pairs.left.release(), pairs.right.release()};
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

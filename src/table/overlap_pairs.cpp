#include "table/overlap_pairs.hpp"

#include <optional>

#include "algorithms/scan.hpp"
#include "runtime/tuning.hpp"
#include "table/intervals.hpp"

namespace copse::detail {
namespace {

/// What the work-items list: each one query, or else a piece of one.
struct walks {
  std::size_t count;
  /// Where each one's pairs start.
  region offsets;
  /// These two are null for whole queries.
  region queries;
  region first_places;
};

/// The right rows that no query meets.
selection never_met(const interval_search& right, const meeting_bounds& bounds) {
  const context& device = right.by_low().device();
  const std::size_t size = right.by_low().size();
  const region flags = region::scratch(device, size, 1);
  range_kernels(device)["flag_unmet"](at_least(size), right.tree().words, right.by_low().rows(),
                                      size, rows_below_codes(device, bounds.ended, size + 1),
                                      rows_below_codes(device, bounds.started, size + 1), flags);
  return {flags, size};
}

walks in_pieces(const interval_search& right, const meeting_bounds& bounds, bool keeps_unmatched) {
  const context& device = right.by_low().device();
  const library_program kernels = range_kernels(device);
  const auto& tuned = tuning_of<overlap_tuning>(device);
  const interval_search::reach_tree& tree = right.tree();
  const std::size_t queries = bounds.ended.size;
  const region ended = bounds.ended.memory(device);
  const region started = bounds.started.memory(device);
  const region piece_offsets = region::scratch(device, queries + 1, sizeof(std::uint64_t));
  kernels["count_pieces"](at_least(queries), ended, started, queries, tree.firsts,
                          std::uint32_t{keeps_unmatched}, tuned.most_walked_pairs,
                          tuned.piece_pairs, piece_offsets);
  const std::uint64_t count = scan_with_total(piece_offsets, queries);
  walks pieces{count, region::scratch(device, count + 1, sizeof(std::uint64_t)),
               region::scratch(device, count, sizeof(row)),
               region::scratch(device, count, sizeof(row))};
  kernels["measure_pieces"](
      at_least(count), piece_offsets, queries, count, ended, started, tree.words, tree.level_starts,
      static_cast<std::uint32_t>(right.by_low().size()), tree.firsts, tuned.most_walked_pairs,
      tuned.piece_pairs, pieces.queries, pieces.first_places, pieces.offsets);
  exclusive_scan({pieces.offsets, count, scalar::u64}, pieces.offsets, count + 1);
  return pieces;
}

}  // namespace

joined_rows overlapping_pairs(const interval_search& right, const interval_queries& left, how kind,
                              const wide_room& wide) {
  const context& device = right.by_low().device();
  const std::size_t queries = left.lows.values.size;
  if (kind == how::semi || kind == how::anti) {
    const shared_column flags = flag_equal(device, right.counts(left), 0, kind == how::anti);
    return left_rows_alone(device, {flags.memory(device), queries}, queries);
  }

  const library_program kernels = range_kernels(device);
  const interval_search::reach_tree& tree = right.tree();
  const meeting_bounds bounds = right.bounds(left);
  const bool keeps_unmatched = kind != how::inner;
  const std::uint32_t most_walked = tuning_of<overlap_tuning>(device).most_walked_pairs;
  const region has_long = region::zeroed(device, 1, sizeof(std::uint32_t));
  walks listing{queries, region::scratch(device, queries + 1, sizeof(std::uint64_t)),
                region(device), region(device)};
  kernels["count_meetings"](at_least(queries), bounds.ended.memory(device),
                            bounds.started.memory(device), queries, std::uint32_t{keeps_unmatched},
                            most_walked, listing.offsets, has_long);
  const std::uint64_t total = scan_with_total(listing.offsets, queries);
  const std::optional<selection> lonely =
      kind == how::outer ? std::optional(never_met(right, bounds)) : std::nullopt;
  const std::size_t more = lonely ? lonely->size() : 0;
  pair_buffers room = room_for_pairs(device, total + more, more == 0 ? wide : wide_room());
  if (total > most_walked && has_long.element<std::uint32_t>() != 0) {
    listing = in_pieces(right, bounds, keeps_unmatched);
  }
  kernels["list_meetings"](at_least(listing.count), listing.offsets, listing.count, listing.queries,
                           listing.first_places, bounds.ended.memory(device), tree.words,
                           tree.level_starts, static_cast<std::uint32_t>(right.by_low().size()),
                           tree.firsts, right.by_low().rows(),
                           std::uint32_t{room.left.element_bytes() != sizeof(row)},
                           region(room.left.memory()), region(room.right.memory()));
  joined_rows pairs = rows_in(std::move(room), keeps_unmatched && total + more == queries);
  if (lonely) {
    end_with_right_rows(device, pairs, *lonely);
  }
  return pairs;
}

}  // namespace copse::detail

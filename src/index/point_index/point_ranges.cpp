// Counts and lists the points in balls and boxes.

#include <algorithm>
#include <limits>
#include <optional>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/scan.hpp"
#include "index/point_index/layout.hpp"
#include "index/point_index/point_batches.hpp"
#include "memory/answer_room.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

/// The ranges of a call. Without `given` ones, they are balls around the index's own points.
struct range_batch {
  range_batch(const point_core& searched, const point_ranges* ranges, double own_radius = 0)
      : index(searched),
        given(ranges),
        radius(ranges != nullptr && std::holds_alternative<double>(ranges->extent)
                   ? std::get<double>(ranges->extent)
                   : own_radius,
               index.type, "the radius") {}

  [[nodiscard]] const coordinates* places() const {
    return given != nullptr ? &given->places : nullptr;
  }
  template <class Extent>
  [[nodiscard]] const Extent* extent() const {
    return given != nullptr ? std::get_if<Extent>(&given->extent) : nullptr;
  }
  /// A range needs its high corner, and four numbers that say where its matches go.
  [[nodiscard]] piece_cutter pieces() const {
    return point_pieces(index, places(),
                        2 * index.axes * index.real_bytes() + 4 * sizeof(std::uint64_t));
  }

  const point_core& index;
  const point_ranges* given;
  point_radius radius;
};

library_program list_kernels(const point_core& index) {
  return {
      index.owner(), {"index/point_index/point_lists.cl"}, {{"TEAM", index.tuning().list_team}}};
}

/// List `i` lies in `rows` from `starts[i]` on. The `offsets` are those that the lists have without
/// gaps, and end in the `total`.
struct unordered_lists {
  region rows;
  region starts;
  region offsets;
  std::uint64_t total;
};

/// Into so many parts, as a power of two, each of these ranges is cut. A part has 16 leaves or
/// more.
std::uint32_t part_bits_for(const point_core& index, std::size_t ranges) {
  std::uint32_t bits = 0;
  while (bits + 4 < index.depth && ranges << (bits + 1) <= index.tuning().most_range_parts) {
    ++bits;
  }
  return bits;
}

/// Some ranges of a piece, with `range_parts` in kernels/index/point_index/point_ranges.cl.
struct range_parts {
  [[nodiscard]] std::size_t count() const { return ranges.entries.size << bits; }

  query_order ranges;
  std::uint32_t bits;
  region starts;
  region giant_starts;
  std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
};

/// As in kernels/index/point_index/point_ranges.cl.
struct count_sharing {
  static constexpr std::size_t tiers = 4;

  region table;
  std::uint32_t seats = 0;
  std::uint32_t allowance = 0;
  std::uint32_t bits = 0;
};

class range_piece {
 public:
  range_piece(const range_batch& batch, point_piece rows)
      : batch_(batch),
        asked_(batch.index, batch.places(), rows, batch.extent<coordinates>() != nullptr),
        extents_(batch.index.owner()),
        // Lists around its own points have gaps, and so cannot be joined.
        parts_{asked_.in_order(batch.index, batch.index.tuning().order),
               batch.given != nullptr ? part_bits_for(batch.index, rows.count) : 0,
               region(batch.index.owner()), region(batch.index.owner())} {
    const point_core& index = batch.index;
    if (const auto* highs = batch.extent<coordinates>()) {
      extents_ = read_points(index, *highs, rows, rounding::floor, false, "highs");
    } else if (const auto* radii = batch.extent<column>()) {
      extents_ = read_points(index, {{*radii}, 1}, rows, rounding::floor, false, "radii");
      refuse_faults(index, extents_, rows, {point_fault::radius}, "query");
    }
  }

  [[nodiscard]] point_piece rows() const { return asked_.piece; }

  event count(const output_part& counts) const {
    const region none(batch_.index.owner());
    if (parts_.bits == 0) {
      return count_into(parts_, counts.memory, counts.first, counts.wide);
    }
    const region offsets = counted(parts_);
    exclusive_scan(offsets, parts_.count() + 1);
    return join_parts(offsets, none, counts.memory, counts.first, counts.wide);
  }

  /// Counts each range's points, which gives the room for their lists. Blocks, and gives the total.
  std::uint64_t measure() {
    parts_.starts = counted(parts_);
    room_ = scan_with_total(parts_.starts, parts_.count());
    return room_;
  }

  /// Needs `measure`. Around the index's own points, only the later rows are matches.
  [[nodiscard]] unordered_lists list() const {
    const context& device = batch_.index.owner();
    const region found = region::scratch(device, room_, sizeof(row));
    const region spare = region::scratch(device, parts_.count() + 1, sizeof(std::uint64_t));
    const region& starts = parts_.starts;
    range_parts others = parts_;
    others.most = list_giants(found);
    collect(others, {region(device)}, asked_.own_rows, found, spare, 0, 1);
    if (asked_.own_rows != npos) {
      return {found, starts, spare, scan_with_total(spare, parts_.count())};
    }
    if (parts_.bits == 0) {
      return {found, starts, starts, room_};
    }
    join_parts(starts, spare, region(device), 0, 0);
    return {found, spare, spare, room_};
  }

 private:
  /// With room for one more.
  [[nodiscard]] region counted(const range_parts& parts) const {
    const context& device = batch_.index.owner();
    region counts = region::scratch(device, parts.count() + 1, sizeof(std::uint64_t));
    count_into(parts, counts, 0, 1);
    return counts;
  }

  /// A second launch shares out the counts that would hold up the batch. Only enqueues.
  event count_into(const range_parts& parts, const region& counts, std::size_t first,
                   std::uint32_t wide) const {
    const point_core& index = batch_.index;
    const point_tuning& tuned = index.tuning();
    const region none(index.owner());
    const std::uint32_t bits = std::min(part_bits_for(index, 1), tuned.shared_count_bits);
    if (bits <= parts.bits) {
      return collect(parts, {none}, npos, none, counts, first, wide);
    }
    const std::size_t seats = tuned.most_giants / count_sharing::tiers;
    const std::size_t entries = count_sharing::tiers * (1 + seats);
    count_sharing sharing{
        region::scratch(index.owner(), entries, sizeof(row)), static_cast<std::uint32_t>(seats),
        static_cast<std::uint32_t>(
            std::max(tuned.most_lone_effort, parts.count() / tuned.ranges_per_lone_effort))};
    sharing.table.fill(0xFF, entries * sizeof(row));
    collect(parts, sharing, npos, none, counts, first, wide);
    sharing.bits = bits - parts.bits;
    return collect(parts, sharing, npos, none, counts, first, wide);
  }

  /// Lists the few ranges that have much of a long batch's matches, in more parts than the rest.
  /// Gives the most matches that a range of the rest can have.
  [[nodiscard]] std::uint64_t list_giants(const region& found) const {
    const point_core& index = batch_.index;
    const context& device = index.owner();
    const std::size_t most_giants = index.tuning().most_giants;
    const std::uint64_t most =
        std::max<std::uint64_t>(room_ / most_giants + 1, index.tuning().most_lone_matches);
    if (batch_.given == nullptr || room_ <= most ||
        part_bits_for(index, most_giants) <= parts_.bits) {
      return room_;
    }
    const region tally = region::zeroed(device, 1, sizeof(std::uint32_t));
    const region numbers = region::scratch(device, most_giants, sizeof(row));
    const region starts = region::scratch(device, most_giants, sizeof(std::uint64_t));
    list_kernels(index)["find_giants"](at_least(rows().count), parts_.starts, parts_.bits,
                                       static_cast<std::uint32_t>(rows().count), most, tally,
                                       numbers, starts);
    if (const std::size_t count = tally.element<std::uint32_t>()) {
      range_parts giants{{{region(device), numbers, count, 0}},
                         part_bits_for(index, count),
                         region(device),
                         starts};
      giants.starts = counted(giants);
      exclusive_scan(giants.starts, giants.count() + 1);
      collect(giants, {region(device)}, npos, found,
              region::scratch(device, giants.count(), sizeof(row)), 0, 0);
    }
    return most;
  }

  event collect(const range_parts& parts, const count_sharing& sharing, row own_rows,
                const region& rows, const region& counts, std::size_t first,
                std::uint32_t wide) const {
    const std::size_t sought = batch_.extent<coordinates>() != nullptr ? COPSE_BOX : COPSE_BALL;
    const std::size_t pieces = count_sharing::tiers * sharing.seats << sharing.bits;
    return asked_.search(
        batch_.index,
        batch_.index.searching(
            "index/point_index/point_ranges.cl",
            {{"SOUGHT", sought}, {"TIERS", count_sharing::tiers}})["collect_ranges"],
        parts.ranges, sharing.bits != 0 ? pieces : parts.count(), extents_, batch_.radius, own_rows,
        parts.bits, parts.starts, parts.most, parts.giant_starts, sharing.table, sharing.seats,
        sharing.allowance, sharing.bits, rows, counts, first, wide);
  }

  event join_parts(const region& of_parts, const region& offsets, const region& lengths,
                   std::size_t first, std::uint32_t wide) const {
    return list_kernels(batch_.index)["join_parts"](
        at_least(rows().count + 1), of_parts, parts_.bits, static_cast<std::uint32_t>(rows().count),
        offsets, lengths, first, wide);
  }

  const range_batch& batch_;
  query_piece asked_;
  region extents_;
  /// A few ranges may each have millions of points, so each is searched by many work-items.
  range_parts parts_;
  std::uint64_t room_ = 0;
};

/// Where the lists of all pieces go. It has `lefts` or `offsets`.
struct list_outputs {
  std::optional<typed_output> lefts;
  typed_output rows;
  const typed_output* offsets;
};

void write_piece_offsets(const point_core& index, const region& offsets, point_piece ranges,
                         std::uint64_t earlier, const typed_output& out) {
  const output_part part(index.owner(), out, {ranges.first, ranges.count + 1}, false);
  list_kernels(index)["shift_offsets"](at_least(ranges.count + 1), offsets,
                                       static_cast<std::uint32_t>(ranges.count + 1), earlier,
                                       part.memory, part.first);
  part.finish();
}

/// Writes a measured piece's lists in order, after so many `earlier` matches. Gives their number.
std::uint64_t write_lists(const point_core& index, const range_piece& piece, std::uint64_t earlier,
                          const list_outputs& out) {
  const context& device = index.owner();
  const auto [unordered, starts, offsets, total] = piece.list();
  if (total > out.rows.size - earlier) {
    throw usage_error("the queries changed while they were searched; leave them as they are");
  }
  if (out.offsets != nullptr) {
    write_piece_offsets(index, offsets, piece.rows(), earlier, *out.offsets);
  }
  const library_program kernels = list_kernels(index);
  const auto count = static_cast<std::uint32_t>(piece.rows().count);
  const auto most = static_cast<std::uint32_t>(index.tuning().most_counted_matches);
  const auto first_list = static_cast<std::uint32_t>(piece.rows().first);
  const output_part rows(device, out.rows, {earlier, total}, true);
  const auto lefts = out.lefts
                         ? std::optional(output_part(device, *out.lefts, {earlier, total}, true))
                         : std::nullopt;
  const region left_rows = lefts ? lefts->memory : region(device);
  kernels["order_short_lists"](at_least(count * index.tuning().list_team), unordered, starts,
                               offsets, count, most, rows.memory, left_rows, rows.first, rows.wide,
                               first_list);

  const region long_offsets =
      region::scratch(device, std::size_t{count} + 1, sizeof(std::uint64_t));
  kernels["measure_long_lists"](at_least(total > most ? count : 0), offsets, count, most,
                                long_offsets);
  if (const std::uint64_t rest = total > most ? scan_with_total(long_offsets, count) : 0) {
    if (rest >= npos) {
      throw out_of_memory(fmt::format(
          "{} are in lists of over {}, but fewer than 2^32 such can be ordered at a time; take "
          "fewer queries",
          rest, most));
    }
    // A word and a row on either side of a sort's pass.
    require_answer_room(device, rest, 2 * (sizeof(std::uint64_t) + sizeof(row)));
    word_entries words{region::scratch(device, rest, sizeof(std::uint64_t)), region(device), rest,
                       sizeof(std::uint64_t)};
    kernels["pack_long_lists"](at_least(rest), unordered, starts, long_offsets, count, rest,
                               words.words);
    kernels["unpack_long_lists"](at_least(rest), sort(std::move(words)).words, offsets,
                                 long_offsets, rest, rows.memory, left_rows, rows.first, rows.wide,
                                 first_list);
  }
  rows.finish();
  if (lefts) {
    lefts->finish();
  }
  return total;
}

/// Counts the whole batch before anything large is allocated, and then lists it.
void list_batch(const range_batch& batch, const row_room& rows, const row_room* lefts,
                const typed_output* offsets) {
  const point_core& index = batch.index;
  // The last piece that is counted need not be counted again, if it is the only one.
  std::optional<range_piece> piece;
  std::uint64_t total = 0;
  std::uint64_t most_in_piece = 0;
  for (piece_cutter pieces = batch.pieces(); pieces.advance();) {
    const std::uint64_t found =
        piece.emplace(batch, point_piece{pieces.first, pieces.count}).measure();
    total += found;
    most_in_piece = std::max(most_in_piece, found);
  }
  // Each of the index's own points has met itself, and each pair has been met from both ends.
  total = lefts != nullptr ? (total - index.size) / 2 : total;
  try {
    require_answer_room(index.owner(), total, 0);
    // In no order, and then in order on their way to the host.
    require_answer_room(index.owner(), std::min(most_in_piece, total),
                        (lefts != nullptr ? 4 : 2) * sizeof(row));
    const list_outputs out{lefts != nullptr ? std::optional((*lefts)(total)) : std::nullopt,
                           rows(total), offsets};
    check_point_output(out.rows, row_type, total, "rows");
    if (out.lefts) {
      check_point_output(*out.lefts, out.rows.type, total, "left rows");
    }
    if (!piece && offsets != nullptr) {
      write_piece_offsets(index, region::zeroed(index.owner(), 1, sizeof(std::uint64_t)), {0, 0}, 0,
                          *offsets);
    }
    const bool is_whole = piece && piece->rows().first == 0;
    std::uint64_t done = 0;
    for (piece_cutter pieces = batch.pieces(); pieces.advance();) {
      if (!is_whole) {
        piece.emplace(batch, point_piece{pieces.first, pieces.count}).measure();
      }
      done += write_lists(index, piece.value(), done, out);
    }
    index.owner().wait();
  } catch (const out_of_memory& cause) {
    throw out_of_memory(fmt::format("the batch has {} matches: {}", total, cause.what()));
  }
}

}  // namespace

event count_in_ranges(const point_core& index, const point_ranges& ranges,
                      const typed_output& counts) {
  const range_batch batch(index, &ranges);
  event last;
  for (piece_cutter pieces = batch.pieces(); pieces.advance();) {
    const range_piece piece(batch, {pieces.first, pieces.count});
    const output_part part(index.owner(), counts, piece.rows(), true);
    last = piece.count(part);
    part.finish();
  }
  return last;
}

void list_in_ranges(const point_core& index, const point_ranges& ranges,
                    const typed_output& offsets, const row_room& rows) {
  list_batch({index, &ranges}, rows, nullptr, &offsets);
}

void list_near_pairs(const point_core& index, double radius, const row_room& left,
                     const row_room& right) {
  list_batch({index, nullptr, radius}, right, &left, nullptr);
}

}  // namespace copse::detail

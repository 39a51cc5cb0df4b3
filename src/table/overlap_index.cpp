#include "table/overlap_index.hpp"

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "column/moves.hpp"
#include "table/intervals.hpp"
#include "table/key_pairs.hpp"
#include "table/overlap_pairs.hpp"
#include "table/times.hpp"

namespace copse::detail {
namespace {

void check_both_keyed(bool left, bool right) {
  if (left != right) {
    throw usage_error("only one side has a key beside its intervals; give both one, or neither");
  }
}

}  // namespace

overlap_index::overlap_index(const interval_columns& right, overlap_options options)
    : half_open_(options.half_open),
      ends_(checked_ends(right, "right ")),
      table_(table_for(right.key, true)),
      codes_(interval_codes(ends_[0], ends_[1],
                            {table_ ? table_->codes().memory(device()) : region(device()), groups(),
                             half_open_, reversed_rows::refused})),
      search_(codes_.memory(device()), ends_[0], ends_[1], groups(), half_open_) {}

std::vector<column> overlap_index::all_ends(const interval_columns& left) const {
  check_both_keyed(!left.key.empty(), table_ != nullptr);
  std::vector<column> ends = checked_ends(left, "left ");
  ends.insert(ends.end(), ends_.begin(), ends_.end());
  make_comparable(ends);
  return ends;
}

shared_column overlap_index::codes_of(const interval_columns& left, const column& lows,
                                      const column& highs) const {
  return interval_codes(lows, highs,
                        {table_ ? table_->find(left.key).memory(device()) : region(device()),
                         groups(), half_open_ && left.highs, reversed_rows::skipped});
}

interval_queries overlap_index::queries_of(const interval_columns& left) const {
  const std::vector<column> ends = all_ends(left);
  row_mask beyond_all;
  // An end that the right type lacks meets the same intervals as its neighbour on the inside.
  const auto in_type = [&](const column& values, const data_type& type, bool open, rounding inward,
                           rounding past) {
    const bool exact = holds_all(type, values.type());
    const converted_key made = convert(values, type,
                                       exact  ? rounding::exact
                                       : open ? past
                                              : inward);
    beyond_all = either(device(), beyond_all, made.missed);
    return query_ends{on_device(device(), made.keys), open && exact};
  };
  const query_ends lows =
      in_type(ends[0], ends[3].type(), half_open_, rounding::ceiling, rounding::above);
  const query_ends highs =
      in_type(ends[1], ends[2].type(), half_open_ && left.highs, rounding::floor, rounding::below);
  return {filled(device(), codes_of(left, ends[0], ends[1]), beyond_all, npos).memory(device()),
          lows, highs};
}

joined_rows overlap_index::pairs(const interval_columns& left, how kind,
                                 const wide_room& wide) const {
  return overlapping_pairs(search_, queries_of(left), kind, wide);
}

shared_column overlap_index::counts(const interval_columns& left) const {
  return search_.counts(queries_of(left));
}

nearest_columns overlap_index::nearest(const interval_columns& left) const {
  const std::vector<column> ends = in_one_end_type(all_ends(left));
  const data_type& type = ends[0].type();
  const interval_queries queries{codes_of(left, ends[0], ends[1]).memory(device()),
                                 {ends_on_device(ends[0]), half_open_},
                                 {ends_on_device(ends[1]), half_open_ && left.highs}};
  if (is_stored_as(ends_[0].type(), type) && is_stored_as(ends_[1].type(), type)) {
    return search_.nearest(queries, type);
  }
  return interval_search(codes_.memory(device()), ends[2], ends[3], groups(), half_open_)
      .nearest(queries, type);
}

overlap_pointer index_of_side(const interval_columns& right, overlap_options options) {
  return std::make_shared<overlap_index>(right, options);
}

overlap_pointer index_for(const interval_columns& left, const interval_columns& right,
                          overlap_options options) {
  check_both_keyed(!left.key.empty(), !right.key.empty());
  return index_of_side(
      {right.key.empty() ? right.key : padded_like(right.key, left.key), right.lows, right.highs},
      options);
}

pair_buffers pairs_meeting(const overlap_index& right, const interval_columns& left, how kind) {
  const joined_rows pairs = right.pairs(left, kind);
  return {pairs.left.release(), pairs.right.release()};
}

buffer count_meeting(const overlap_index& right, const interval_columns& left) {
  return right.counts(left).release();
}

nearest_rows<buffer> find_nearest(const overlap_index& right, const interval_columns& left) {
  const nearest_columns found = right.nearest(left);
  return {found.rows.release(), found.distances};
}

}  // namespace copse::detail

std::size_t copse::overlap_joiner::size() const noexcept { return inner_->size(); }

#pragma once

// Joins and clusters of intervals. Each side is a column of low ends and one of high ends, and may
// start with a key that must be equal in both rows. Ends are numbers, times or decimals of any
// types that compare: typed ranges, arrays or `column`s. Nothing need be sorted.
//
// With `std::nullopt` for its high ends, the left side is points. A row with a null key or end, or
// with a NaN, meets nothing. So does a left interval that is reversed; a right one is a
// `usage_error` that names its row.
//
// Rows and counts are a `std::vector` if all left columns are typed and the first is on the host,
// and else an `array`. Every call blocks.

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <copse/detail/kept_column.hpp>
#include <copse/distance.hpp>
#include <copse/join.hpp>

namespace copse {

struct overlap_options {
  /// Whether intervals leave out their high end. An empty one then meets nothing.
  bool half_open = false;
};

/// For each left row, a right row and its distance, or `npos` and a null.
template <class Rows>
struct nearest_rows {
  Rows rows;
  /// On the device: `uint64` between integers, a duration between times, and else floats or
  /// decimals as the ends are.
  column distances;
};

namespace detail {

class overlap_index;

template <class R>
concept interval_ends = untyped_column<R> || number_range<R>;

template <class R>
concept no_ends = std::same_as<std::remove_cvref_t<R>, std::nullopt_t>;

template <class R>
concept high_ends = interval_ends<R> || no_ends<R>;

/// The rows of one side. Without columns in the key, all may meet.
struct interval_columns {
  std::vector<column> key;
  column lows;
  /// Nothing for points.
  std::optional<column> highs;
};

/// The same, and where its answers go.
template <bool OnDevice>
struct interval_side : interval_columns {};

/// Throws `usage_error` unless the ends are of this context.
void check_own_ends(const context& device, const interval_columns& side);

/// Typed columns must outlive the result.
template <class Lows, class Highs>
auto side_of(const context& device, Lows& lows, Highs& highs) {
  interval_side<answers_on_device<Lows&> || untyped_column<Highs>> side{
      {{}, as_column(device, lows), std::nullopt}};
  if constexpr (!no_ends<Highs>) {
    side.highs = as_column(device, highs);
  }
  check_own_ends(device, side);
  return side;
}

template <class Key, class Lows, class Highs>
auto side_of(const context& device, Key& key, Lows& lows, Highs& highs) {
  interval_side<answers_on_device<Key&> || untyped_column<Lows> || untyped_column<Highs>> side{
      side_of(device, lows, highs)};
  side.key = columns_of(device, key);
  return side;
}

using overlap_pointer = std::shared_ptr<const overlap_index>;

/// It keeps a share in the right ends, if those are on the device.
overlap_pointer index_of_side(const interval_columns& right, overlap_options options);
/// The same for just one left side, whose bytes may be padded.
overlap_pointer index_for(const interval_columns& left, const interval_columns& right,
                          overlap_options options);

pair_buffers pairs_meeting(const overlap_index& right, const interval_columns& left, how kind);
buffer count_meeting(const overlap_index& right, const interval_columns& left);
nearest_rows<buffer> find_nearest(const overlap_index& right, const interval_columns& left);
buffer find_clusters(const interval_columns& intervals, const distance& gap);

template <bool OnDevice>
auto overlaps_in(const overlap_index& right, const interval_side<OnDevice>& left, how kind) {
  return delivered_pairs<OnDevice>(left.lows.context(),
                                   [&] { return pairs_meeting(right, left, kind); });
}

struct counting_overlaps {
  template <bool OnDevice>
  static auto answer(const overlap_index& right, const interval_side<OnDevice>& left) {
    return delivered<OnDevice, array<row>>(count_meeting(right, left));
  }
};

struct finding_nearest {
  template <bool OnDevice>
  static auto answer(const overlap_index& right, const interval_side<OnDevice>& left) {
    nearest_rows<buffer> found = find_nearest(right, left);
    auto rows = delivered<OnDevice, array<row>>(std::move(found.rows));
    return nearest_rows<decltype(rows)>{std::move(rows), found.distances};
  }
};

struct overlap_join_function {
  [[nodiscard]] auto operator()(const context& device, interval_ends auto&& left_lows,
                                high_ends auto&& left_highs, interval_ends auto&& right_lows,
                                interval_ends auto&& right_highs, how kind = how::inner,
                                overlap_options options = {}) const {
    const auto left = side_of(device, left_lows, left_highs);
    return overlaps_in(*index_for(left, side_of(device, right_lows, right_highs), options), left,
                       kind);
  }
  [[nodiscard]] auto operator()(const context& device, either_key auto&& left_key,
                                interval_ends auto&& left_lows, high_ends auto&& left_highs,
                                either_key auto&& right_key, interval_ends auto&& right_lows,
                                interval_ends auto&& right_highs, how kind = how::inner,
                                overlap_options options = {}) const {
    const auto left = side_of(device, left_key, left_lows, left_highs);
    return overlaps_in(
        *index_for(left, side_of(device, right_key, right_lows, right_highs), options), left, kind);
  }
};

/// A call that has one answer for each left row.
template <class Query>
struct interval_query_function {
  [[nodiscard]] auto operator()(const context& device, interval_ends auto&& left_lows,
                                high_ends auto&& left_highs, interval_ends auto&& right_lows,
                                interval_ends auto&& right_highs,
                                overlap_options options = {}) const {
    const auto left = side_of(device, left_lows, left_highs);
    return Query::answer(*index_for(left, side_of(device, right_lows, right_highs), options), left);
  }
  [[nodiscard]] auto operator()(const context& device, either_key auto&& left_key,
                                interval_ends auto&& left_lows, high_ends auto&& left_highs,
                                either_key auto&& right_key, interval_ends auto&& right_lows,
                                interval_ends auto&& right_highs,
                                overlap_options options = {}) const {
    const auto left = side_of(device, left_key, left_lows, left_highs);
    return Query::answer(
        *index_for(left, side_of(device, right_key, right_lows, right_highs), options), left);
  }
};

struct cluster_intervals_function {
  [[nodiscard]] auto operator()(const context& device, interval_ends auto&& lows,
                                interval_ends auto&& highs, const distance& gap = 0) const {
    return codes_for(side_of(device, lows, highs), gap);
  }
  [[nodiscard]] auto operator()(const context& device, either_key auto&& key,
                                interval_ends auto&& lows, interval_ends auto&& highs,
                                const distance& gap = 0) const {
    return codes_for(side_of(device, key, lows, highs), gap);
  }

 private:
  template <bool OnDevice>
  static std::conditional_t<OnDevice, array<row>, std::vector<row>> codes_for(
      const interval_side<OnDevice>& intervals, const distance& gap) {
    return delivered<OnDevice, array<row>>(find_clusters(intervals, gap));
  }
};

}  // namespace detail

/// `overlap_join(device, left_lows, left_highs, right_lows, right_highs, how = how::inner,
/// options = {})`: the pairs of rows whose intervals share a point, by left row, then by the
/// right's low end, and then by its row. They are `row_pairs` or `array_row_pairs`. A result too
/// large for the device or the host is `out_of_memory`, which names the number of pairs.
///
/// `overlap_join(device, left_key, left_lows, left_highs, right_key, right_lows, right_highs, ...)`
/// is the same among the rows with an equal key.
///
/// Its time follows the rows and the pairs, however the intervals nest.
inline constexpr detail::overlap_join_function overlap_join{};

/// With the arguments of `overlap_join` but `how`: the number of right rows that each left row
/// meets. Its time does not depend on the number of pairs.
inline constexpr detail::interval_query_function<detail::counting_overlaps> count_overlaps{};

/// With the arguments of `count_overlaps`: each left row's nearest right row, as `nearest_rows`.
/// The distance is the later low end less the earlier high end, or 0 if they meet. Of those that
/// meet, it is the first that `overlap_join` gives. Other ties go to the one that lies before, and
/// then to the lower row. One type must hold the values of all four ends.
inline constexpr detail::interval_query_function<detail::finding_nearest> nearest_join{};

/// `cluster_intervals(device, lows, highs, gap = 0)`, or with a key before the ends: a code for
/// each row, numbered by first appearance, or `npos` for a row with a null. Intervals share a code
/// if a chain of them, each at most `gap` from the next, links them. A reversed interval or a
/// negative gap is a `usage_error`.
inline constexpr detail::cluster_intervals_function cluster_intervals{};

/// The right side of many joins of intervals, prepared once. It copies typed ends, so it never
/// changes. Copies share its memory. Safe to use from many threads.
class overlap_joiner {
 public:
  overlap_joiner(const copse::context& device, detail::interval_ends auto&& right_lows,
                 detail::interval_ends auto&& right_highs, overlap_options options = {})
      : device_(device), inner_(prepare({}, right_lows, right_highs, options)) {}
  overlap_joiner(const copse::context& device, detail::either_key auto&& right_key,
                 detail::interval_ends auto&& right_lows, detail::interval_ends auto&& right_highs,
                 overlap_options options = {})
      : device_(device),
        inner_(prepare(detail::columns_of(device, right_key), right_lows, right_highs, options)) {}
  // Moving copies, so that no joiner is ever empty.
  overlap_joiner(const overlap_joiner&) = default;
  overlap_joiner& operator=(const overlap_joiner&) = default;
  ~overlap_joiner() = default;

  /// What `overlap_join` gives.
  [[nodiscard]] auto probe(detail::interval_ends auto&& lows, detail::high_ends auto&& highs,
                           how kind = how::inner) const {
    return detail::overlaps_in(*inner_, detail::side_of(device_, lows, highs), kind);
  }
  [[nodiscard]] auto probe(detail::either_key auto&& key, detail::interval_ends auto&& lows,
                           detail::high_ends auto&& highs, how kind = how::inner) const {
    return detail::overlaps_in(*inner_, detail::side_of(device_, key, lows, highs), kind);
  }

  /// What `count_overlaps` gives.
  [[nodiscard]] auto count(detail::interval_ends auto&& lows,
                           detail::high_ends auto&& highs) const {
    return detail::counting_overlaps::answer(*inner_, detail::side_of(device_, lows, highs));
  }
  [[nodiscard]] auto count(detail::either_key auto&& key, detail::interval_ends auto&& lows,
                           detail::high_ends auto&& highs) const {
    return detail::counting_overlaps::answer(*inner_, detail::side_of(device_, key, lows, highs));
  }

  /// What `nearest_join` gives. If the left ends need a wider type than the right ones have, each
  /// call sorts the right ones again.
  [[nodiscard]] auto nearest(detail::interval_ends auto&& lows,
                             detail::high_ends auto&& highs) const {
    return detail::finding_nearest::answer(*inner_, detail::side_of(device_, lows, highs));
  }
  [[nodiscard]] auto nearest(detail::either_key auto&& key, detail::interval_ends auto&& lows,
                             detail::high_ends auto&& highs) const {
    return detail::finding_nearest::answer(*inner_, detail::side_of(device_, key, lows, highs));
  }

  /// The number of right rows.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] const copse::context& context() const noexcept { return device_; }

 private:
  template <class Lows, class Highs>
  [[nodiscard]] detail::overlap_pointer prepare(std::vector<column> key, Lows& lows, Highs& highs,
                                                overlap_options options) const {
    const detail::interval_columns right{std::move(key), detail::kept_column(device_, lows),
                                         detail::kept_column(device_, highs)};
    detail::check_own_ends(device_, right);
    return detail::index_of_side(right, options);
  }

  copse::context device_;
  detail::overlap_pointer inner_;
};

}  // namespace copse

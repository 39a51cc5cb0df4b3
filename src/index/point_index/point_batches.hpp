#pragma once

// What the searches of a batch share: its pieces, their order, and the way of the answers.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "algorithms/sort.hpp"
#include "column/piece_cutter.hpp"
#include "column/shared_column.hpp"
#include "index/point_index/point_build.hpp"
#include "index/point_index/point_input.hpp"

namespace copse::detail {

/// Cuts a batch into pieces that fit the device with `scratch_bytes` more for each query. With no
/// `queries`, it is of the index's own points.
piece_cutter point_pieces(const point_core& index, const coordinates* queries,
                          std::size_t scratch_bytes);

/// A piece of a batch, as `point_batch` in kernels/index/point_index/point_batch.h.
struct query_piece {
  /// Low corners of boxes are rounded up, and may lie past the poles.
  query_piece(const point_core& searched, const coordinates* queries, point_piece rows,
              bool are_corners = false);

  /// The queries as `ordered_by_leaf` gives them for `tree`. Words and rows are null if they are
  /// all of the index's points, or if the piece is too short to gain from an order.
  [[nodiscard]] query_order in_order(const point_core& tree, order_grain grain) const;

  /// Launches a kernel whose first parameters are the tree and the piece, and which takes so many
  /// turns. It searches for the queries `among`: those of `in_order`, or some of them.
  template <class... Rest>
  event search(const point_core& tree, const kernel& chosen, const query_order& among,
               std::size_t turns, const Rest&... rest) const {
    return chosen(at_least(items(turns))
                      .local(std::min(index.tuning().search_group, chosen.max_work_group_size())),
                  tree, points, among.entries.rows, among.entries.words, among.bearing_bits,
                  static_cast<std::uint32_t>(among.entries.size), rest...);
  }
  [[nodiscard]] std::size_t items(std::size_t turns) const;

  const point_core& index;
  point_piece piece;
  /// The row of its first query if they are the index's own points, or else `npos`.
  row own_rows;
  /// Null if they are all of the index's points, which kernels read where they lie.
  region points;
};

/// Throws `usage_error` unless the output has this size, and this type or, for `u32`, `i64`.
void check_point_output(const typed_output& out, key_type type, std::size_t size,
                        std::string_view what);

/// Where a kernel writes a part of an output: in place on the device, or else in scratch.
class output_part {
 public:
  /// With `are_rows`, an output of `i64` is one of widened rows.
  output_part(const context& device, const typed_output& out, point_piece part, bool are_rows);

  /// One that stays in this scratch.
  explicit output_part(region scratch) : memory(std::move(scratch)) {}

  /// Takes the part to the host, if it belongs there.
  void finish() const;

  region memory;
  /// Where the part starts in `memory`, in elements.
  std::size_t first = 0;
  /// Whether the kernel must widen the rows.
  std::uint32_t wide = 0;

 private:
  std::byte* target_ = nullptr;
  delivery form_ = delivery::as_they_are;
  std::optional<shared_column> scratch_;
};

/// The searches of `any_points`.
event search_nearest(const point_core& index, const coordinates* queries, std::size_t k,
                     double max_distance, const typed_output& rows, const typed_output& distances);
event count_in_ranges(const point_core& index, const point_ranges& ranges,
                      const typed_output& counts);
void list_in_ranges(const point_core& index, const point_ranges& ranges,
                    const typed_output& offsets, const row_room& rows);
void list_near_pairs(const point_core& index, double radius, const row_room& left,
                     const row_room& right);

}  // namespace copse::detail

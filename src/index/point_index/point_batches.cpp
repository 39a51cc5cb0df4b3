#include "index/point_index/point_batches.hpp"

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/checks.hpp"
#include "column/moves.hpp"
#include "index/point_index/point_build.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/events.hpp"

namespace copse::detail {

piece_cutter point_pieces(const point_core& index, const coordinates* queries,
                          std::size_t scratch_bytes) {
  const std::size_t point_bytes = index.axes * index.real_bytes();
  const bool uploads = queries != nullptr && !queries->columns[0].on_device();
  // Up to three copies of a query, and its leaf and number on either side of a sort's pass.
  return {
      index.owner(), queries != nullptr ? queries->size() : index.size,
      scratch_bytes + 3 * point_bytes + 4 * sizeof(row),
      [=](std::size_t /*first*/, std::size_t count) { return uploads ? count * point_bytes : 0; }};
}

query_piece::query_piece(const point_core& searched, const coordinates* queries, point_piece rows,
                         bool are_corners)
    : index(searched),
      piece(rows),
      own_rows(queries != nullptr ? npos : static_cast<row>(rows.first)),
      points(index.owner()) {
  if (queries == nullptr && piece.count == index.size) {
    return;
  }
  points = queries != nullptr
               ? read_points(index, *queries, rows,
                             are_corners ? rounding::ceiling : rounding::exact, true, "queries")
               : own_points(index, rows);
  if (index.on_sphere() && queries != nullptr && !are_corners) {
    refuse_faults(index, points, piece, {point_fault::latitude}, "query");
  }
}

query_order query_piece::in_order(const point_core& tree, order_grain grain) const {
  if (points.null() || piece.count < index.tuning().least_ordered_queries) {
    return {{region(index.owner()), region(index.owner()), piece.count, 0}};
  }
  return ordered_by_leaf(tree,
                         own_rows == npos ? wrapped_points(tree, points, piece.count) : points,
                         piece.count, grain);
}

std::size_t query_piece::items(std::size_t turns) const {
  return divide_up(turns, index.tuning().queries_per_item);
}

void check_point_output(const typed_output& out, key_type type, std::size_t size,
                        std::string_view what) {
  const bool is_wide = out.type == key_type{scalar::i64} && !is_floating(type.first);
  check_column(out, is_wide ? out.type : type, what);
  if (out.size != size) {
    throw usage_error(fmt::format("the output for the {} has {} elements, but must have {}", what,
                                  out.size, size));
  }
}

output_part::output_part(const context& device, const typed_output& out, point_piece part,
                         bool are_rows)
    : memory(device) {
  const bool widens = are_rows && out.type == key_type{scalar::i64};
  if (out.device != nullptr) {
    memory = region(out.device->memory());
    first = out.first + part.first;
    wide = widens ? 1 : 0;
    return;
  }
  target_ = static_cast<std::byte*>(out.host) + part.first * bytes_of(out.type);
  form_ = widens ? delivery::widened : delivery::as_they_are;
  memory =
      scratch_.emplace(new_column(device, part.count, widens ? row_type : out.type)).memory(device);
}

void output_part::finish() const {
  if (scratch_) {
    download(memory.owner(), *scratch_, target_, form_);
  }
}

}  // namespace copse::detail

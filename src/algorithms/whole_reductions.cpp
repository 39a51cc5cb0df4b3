#include "algorithms/whole_reductions.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/scan.hpp"
#include "column/moves.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/interruption.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

// For a row that cannot be summed as it lies: its value and its mask, and a copy with zeros.
constexpr std::size_t zeroed_row_bytes = 24;

/// The sum of each tile, without its nulls. Pieces are whole tiles, and so change no sum.
number_column float_sums_of_tiles(const column& floats) {
  const context& device = floats.context();
  const scalar type = stored(floats.type().values()).first;
  const std::size_t tile = reduction_tile(device.device());
  const std::size_t piece_rows =
      round_up(tuning_of(device).column_piece_bytes / zeroed_row_bytes + 1, tile);
  const std::size_t tiles = divide_up(floats.size(), tile);
  const region sums = region::scratch(device, tiles, bytes_of(type));
  for (std::size_t first = 0; first < floats.size(); first += piece_rows) {
    allow_interruption();
    const std::size_t count = std::min(piece_rows, floats.size() - first);
    const auto [values, nulls] = readable_parts(decoded(floats.slice(first, count)));
    const region own = region::scratch(device, divide_up(count, tile), bytes_of(type));
    const std::size_t summed = reduce_tiles(
        {filled(device, values, nulls, 0).memory(device), count, type}, operation::sum, own);
    sums.from(first / tile * bytes_of(type)).copy_from(own, summed * bytes_of(type));
  }
  return {sums, tiles, type};
}

/// Nothing if there are no values, or if only their sum may have overflowed. Blocks.
template <class Float>
std::optional<column> mean_from(const column& floats, const column& sum) {
  const std::size_t count = floats.size() - floats.null_count();
  const auto total = readable_values(sum).memory(sum.context()).element<Float>();
  if (count == 0 || !std::isfinite(total)) {
    return std::nullopt;
  }
  return column(sum.context(), {static_cast<Float>(total / static_cast<double>(count))});
}

}  // namespace

std::optional<column> reduced_by_tiles(const column& values, statistic wanted) {
  const context& device = values.context();
  const data_type& type = values.type().values();
  if (wanted == statistic::mean && is_float(type)) {
    const std::optional<column> sum = reduced_by_tiles(values, statistic::sum);
    return !sum                       ? sum
           : type == type_id::float32 ? mean_from<float>(values, *sum)
                                      : mean_from<double>(values, *sum);
  }
  const bool sums = wanted == statistic::sum;
  const bool sums_floats = sums && is_float(type);
  const bool picks = wanted == statistic::minimum || wanted == statistic::maximum;
  const bool sums_integers = sums && type != type_id::uint64 && values.size() <= UINT32_MAX &&
                             (is_integer(type) || type == type_id::boolean);
  const bool is_plain = values.on_device() && values.type() == type && is_number(stored(type)) &&
                        !may_have_nulls(values);
  if (values.empty() || !(sums_floats || (is_plain && (picks || sums_integers)))) {
    return std::nullopt;
  }
  const number_column numbers = is_plain ? number_column{readable_values(values).memory(device),
                                                         values.size(), stored(type).first}
                                         : float_sums_of_tiles(values);
  const data_type result_type = sums ? sum_type(type) : type;
  const shared_column result = new_column(device, 1, stored(result_type));
  const region place = result.memory(device);
  reduce_to_one(numbers,
                sums                           ? operation::sum
                : wanted == statistic::minimum ? operation::minimum
                                               : operation::maximum,
                place);
  if (sums && type == type_id::int64 && place.element<std::int64_t>() == doubtful_sum) {
    return std::nullopt;
  }
  return make_column(device, result_type, {result});
}

}  // namespace copse::detail

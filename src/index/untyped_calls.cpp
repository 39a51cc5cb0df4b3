// The calls of the typed indexes on `column`s.

#include <copse/index.hpp>
#include <copse/interval_index.hpp>

#include <algorithm>
#include <vector>

#include "column/moves.hpp"
#include "index/index_core.hpp"
#include "index/interval_index/between.hpp"
#include "index/interval_index/interval_types.hpp"
#include "index/key_types.hpp"

namespace copse::detail {
namespace {

/// The columns of one key, and then those of the other if there is one. A typed pair makes two.
std::vector<column> checked_parts(const key_types& types, std::string_view container,
                                  std::span<const column> one, std::span<const column> other = {}) {
  std::vector<column> parts;
  for (const std::span<const column> key : {one, other}) {
    const std::vector<column> split = with_pairs_split(key);
    if (!key.empty()) {
      check_key_columns(split.size(), types.types().size(), container);
    }
    parts.insert(parts.end(), split.begin(), split.end());
  }
  return parts;
}

}  // namespace

any_index index_untyped(const index_descriptor& kind, key_type type, std::span<const column> keys,
                        const std::optional<column>& rows) {
  const key_types types(type);
  if (rows) {
    check_columns(keys.front().context(), {&*rows, 1});
  }
  return types.build(kind, checked_parts(types, kind.name, keys), rows);
}

any_index index_untyped_intervals(key_type type, std::span<const column> lows,
                                  std::span<const column> highs, interval_index_options options) {
  const key_types types(type);
  const std::vector<column> bounds = checked_parts(types, "interval_index", lows, highs);
  std::ranges::for_each(bounds, check_order_is_by_value);
  return interval_types(types, options.half_open).build(bounds);
}

buffer answer_untyped(const any_index& index, query asked, std::span<const column> keys,
                      std::span<const column> high) {
  const key_types types(index.core().type());
  const std::vector<column> parts = checked_parts(types, index.core().name(), keys, high);
  const auto answers = [&] {
    const std::optional<interval_index_options> options = interval_options_of(index);
    if (!options) {
      return types.answer(index, asked, parts, destination::device);
    }
    const interval_types intervals(types, options->half_open);
    return asked == query::count_range ? intervals.count_overlaps(index, parts, destination::device)
                                       : intervals.innermost(index, parts, destination::device);
  };
  return readable_values(answers()).release();
}

match_buffers range_untyped(const any_index& index, std::span<const column> low,
                            std::span<const column> high) {
  const key_types types(index.core().type());
  const std::vector<column> bounds = checked_parts(types, index.core().name(), low, high);
  const std::optional<interval_index_options> options = interval_options_of(index);
  const match_columns found =
      options ? interval_types(types, options->half_open).overlaps(index, bounds)
              : types.range(index, bounds);
  return {found.offsets.release(), found.rows.release()};
}

std::size_t edit_untyped(any_index& index, edit change, std::span<const column> keys,
                         const std::optional<column>& rows) {
  const key_types types(index.core().type());
  if (rows) {
    check_columns(index.owner(), {&*rows, 1});
  }
  return types.apply(index, change, checked_parts(types, index.core().name(), keys), rows);
}

}  // namespace copse::detail

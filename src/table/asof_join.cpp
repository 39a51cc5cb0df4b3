#include "table/asof_join.hpp"

#include <array>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "column/checks.hpp"
#include "column/moves.hpp"
#include "table/key_pairs.hpp"
#include "table/times.hpp"

namespace copse::detail {
namespace {

column right_times(std::span<const column> key, const column& times) {
  check_times(key, times, "right times");
  return kernel_times(times).to_device();
}

}  // namespace

asof_index::asof_index(std::span<const column> key, const column& times, null_keys nulls)
    : times_(right_times(key, times)),
      untyped_(times_.null_count() == size() && is_untyped(times)),
      table_(key.empty() ? nullptr
                         : std::make_unique<key_table>(key, nulls, numbered_parts{.codes = true})),
      codes_(codes_without(times.context(), table_.get(), device_nulls(times_))),
      search_(with_codes(times_), table_ ? table_->size() : 1) {}

timed_codes asof_index::with_codes(const column& times) const {
  const context& device = times.context();
  return {codes_ ? codes_->memory(device) : region(device),
          on_device(device, readable_values(times))};
}

shared_column asof_index::probe(std::span<const column> key, const column& times,
                                const asof_options<distance>& options) const {
  const context& device = times_.context();
  check_columns(device, {&times, 1});
  check_times(key, times, "left times");
  if (options.tolerance && !(internals::of(*options.tolerance).count >= 0)) {
    throw usage_error("the tolerance is negative or NaN; give a distance, or none for any");
  }
  if (key.empty() != !table_) {
    throw usage_error("only one side has a key beside its times; give both one, or neither");
  }
  const region codes = table_ ? table_->find(key).memory(device) : region(device);
  if (times_.null_count() == size()) {
    if (!untyped_) {
      comparable_with(times, times_.type());
    }
    shared_column none = new_column(device, times.size(), row_type);
    none.memory(device).fill(0xFF, none.size * sizeof(row));
    return none;
  }

  std::array sides{comparable_with(times, times_.type()), times_};
  const bool differ = sides[0].type() != times_.type();
  const bool measures = options.tolerance || options.direction == direction::nearest;
  rounding way = rounding::exact;
  if (differ) {
    sides[0] = nans_as_nulls(sides[0]);
  }
  if (differ && measures) {
    sides = measurable(sides[0], times_);
  } else if (!holds_all(times_.type(), sides[0].type().values())) {
    // A left time's neighbour on the side of the search finds the same row.
    const bool backward = options.direction == direction::backward;
    way = options.exact ? (backward ? rounding::floor : rounding::ceiling)
                        : (backward ? rounding::below : rounding::above);
  }
  const data_type& type = sides[1].type();
  const std::uint64_t limit =
      options.tolerance ? most_apart(*options.tolerance, type, "tolerance") : UINT64_MAX;
  const converted_key left = convert(sides[0], type, way);
  const auto match = [&](const asof_search& among) {
    return among.match({codes, on_device(device, left.keys)}, options.direction,
                       options.exact || way != rounding::exact, limit);
  };
  return filled(device,
                type == times_.type()
                    ? match(search_)
                    : match(asof_search(with_codes(sides[1]), table_ ? table_->size() : 1)),
                left.unusable(device), npos);
}

shared_column asof_join_columns(std::span<const column> left_key, const column& left_times,
                                std::span<const column> right_key, const column& right_times,
                                const asof_options<distance>& options, null_keys nulls) {
  const bool keyed = !left_key.empty() || !right_key.empty();
  return asof_index(keyed ? padded_like(right_key, left_key) : std::vector<column>(), right_times,
                    nulls)
      .probe(left_key, left_times, options);
}

buffer match_times(const context& device, const timed_rows& left, const timed_rows& right,
                   const asof_options<distance>& options) {
  const key_type type = left.times.type;
  if (!is_key(type) || !is_number(type)) {
    throw usage_error(
        fmt::format("the times are of type {}; give numbers of 32 or 64 bits", name_of(type)));
  }
  check_column(left.times, type, "left times");
  check_column(right.times, type, "right times");
  check_readable(device, left.times);
  check_readable(device, right.times);
  const auto [lefts, rights] = left.key.empty() && right.key.empty()
                                   ? std::array<std::vector<column>, 2>()
                                   : borrowed_keys(device, left.key, right.key);
  return asof_join_columns(lefts, borrowed(device, left.times), rights,
                           borrowed(device, right.times), options, null_keys::skipped)
      .release();
}

}  // namespace copse::detail

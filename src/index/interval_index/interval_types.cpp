#include "index/interval_index/interval_types.hpp"

#include <algorithm>
#include <tuple>

#include <copse/error.hpp>
#include <copse/interval_index.hpp>

#include "algorithms/masks.hpp"
#include "column/moves.hpp"
#include "index/interval_index/between.hpp"

namespace copse::detail {
namespace {

// Three converted pairs, their flags and an answer.
constexpr std::size_t interval_query_bytes = 64;

}  // namespace

any_index interval_types::build(std::span<const column> bounds) const {
  const context& device = bounds.front().context();
  const std::size_t width = ends_.types().size();
  const auto keys_of = [&](std::span<const column> side) {
    check_columns(device, side);
    std::vector<column> exact;
    for (std::size_t i = 0; i < width; ++i) {
      if (side[i].null_count() != 0) {
        throw usage_error("an interval has a null for an end; leave it out, or give it one");
      }
      exact.push_back(without_loss(side[i], ends_.types()[i]));
    }
    return ends_.keys_for(exact).keys;
  };
  return index_intervals(device, keys_of(bounds.first(width)), keys_of(bounds.last(width)),
                         {half_open_});
}

converted_key interval_types::first_reached(std::span<const column> points) const {
  converted_key first = ends_.keys_for(points, half_open_ ? rounding::floor : rounding::ceiling);
  if (half_open_) {
    // Below all keys, the conversion gives the least, which does as well.
    first.missed.reset();
  }
  return first;
}

interval_types::between interval_types::inwards(std::span<const column> bounds,
                                                const row_mask& reversed) const {
  const context& device = bounds.front().context();
  const converted_key first = first_reached(bounds.first(bounds.size() / 2));
  const converted_key last = ends_.keys_for(bounds.last(bounds.size() / 2),
                                            half_open_ ? rounding::below : rounding::floor);
  return {first.keys, last.keys,
          either(device, either(device, first.unusable(device), last.unusable(device)), reversed)};
}

row_mask interval_types::flag_reversed(std::span<const column> bounds) const {
  const std::size_t width = bounds.size() / 2;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    // It throws for a type that does not compare with the ends.
    std::ignore = comparable_with(bounds[i], ends_.types()[i % width]);
  }
  return std::ranges::any_of(bounds.first(width), is_untyped)
             ? std::nullopt
             : flag_reversed_numbers(bounds.first(width), bounds.last(width), half_open_);
}

column interval_types::count_overlaps(const any_index& index, std::span<const column> bounds,
                                      destination wanted) const {
  ends_.check(index, bounds, 2);
  if (ends_.are_ready(bounds)) {
    return key_types::answer_ready(index, query::count_range, bounds, wanted);
  }
  return answer_each(bounds, wanted, interval_query_bytes, [&](std::span<const column> piece) {
    return count_overlaps(index, piece, flag_reversed(piece));
  });
}

shared_column interval_types::count_overlaps(const any_index& index, std::span<const column> bounds,
                                             const row_mask& reversed) const {
  const between keys = inwards(bounds, reversed);
  return filled(index.owner(),
                {answer_between(index, query::count_range, keys.first, keys.last), row_type},
                keys.meets_none, 0);
}

match_columns interval_types::overlaps(const any_index& index,
                                       std::span<const column> bounds) const {
  ends_.check(index, bounds, 2);
  return ends_.are_ready(bounds) ? ends_.range(index, bounds)
                                 : overlaps(index, bounds, flag_reversed(bounds));
}

match_columns interval_types::overlaps(const any_index& index, std::span<const column> bounds,
                                       const row_mask& reversed) const {
  const between keys = inwards(bounds, reversed);
  return list_usable(
      index.owner(), keys.first, keys.last, keys.meets_none,
      [&](const auto& first, const auto& last) { return list_between(index, first, last); });
}

column interval_types::innermost(const any_index& index, std::span<const column> points,
                                 destination wanted) const {
  const context& device = index.owner();
  ends_.check(index, points, 1);
  if (ends_.are_ready(points)) {
    return key_types::answer_ready(index, query::find, points, wanted);
  }
  return answer_each(points, wanted, interval_query_bytes, [&](std::span<const column> piece) {
    const converted_key first = first_reached(piece);
    const converted_key last = ends_.keys_for(piece, rounding::floor);
    return filled(device, {answer_between(index, query::find, first.keys, last.keys), row_type},
                  either(device, first.missed, last.unusable(device)), npos);
  });
}

}  // namespace copse::detail

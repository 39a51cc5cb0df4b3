#include "index/key_types.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/masks.hpp"
#include "column/counted_columns.hpp"
#include "column/moves.hpp"
#include "index/index_core.hpp"
#include "memory/result_pages.hpp"

namespace copse::detail {
namespace {

// A converted pair, its flags and its answer.
constexpr std::size_t query_bytes = 32;

key_type answer_type_of(query asked) { return asked == query::contains ? mask_type : row_type; }

shared_column answers_to(const any_index& index, query asked, std::vector<shared_column> keys) {
  const context& device = index.owner();
  for (shared_column& one : keys) {
    one = one.device != nullptr ? one : device_parts(borrowed(device, one)).values;
  }
  return filled_column(device, keys.front().size, answer_type_of(asked),
                       [&](const typed_output& out) { index.answer(asked, views_of(keys), out); });
}

rounding rounding_for(query asked) {
  return asked == query::floor || asked == query::upper_bound     ? rounding::floor
         : asked == query::ceiling || asked == query::lower_bound ? rounding::ceiling
                                                                  : rounding::exact;
}

/// For a query that no key of the type can stand for.
row answer_beyond(const any_index& index, query asked) {
  return asked == query::find || asked == query::floor || asked == query::ceiling ? npos
         : asked == query::lower_bound ? static_cast<row>(index.size())
                                       : 0;
}

}  // namespace

key_types::key_types(std::span<const column> keys, std::string_view container) {
  for (const column& one : keys) {
    const data_type& type = one.type().values();
    if (family_of(type) == type_family::text) {
      throw type_error(fmt::format(
          "a {} cannot hold strings; use a sorted_index, or number them with a dictionary",
          container));
    }
    if (keys.size() > (stored(type) == wide_type ? 1 : 2)) {
      throw usage_error(fmt::format(
          "a key of a {} is one column, or two of at most 64 bits; use a sorted_index for wider "
          "keys, or number them with a dictionary",
          container));
    }
    types_.push_back(held_type(type));
    widened_.push_back(widened(types_.back()));
  }
}

key_types::key_types(key_type keys) : types_{type_for({keys.first})} {
  if (keys.second != scalar::none) {
    types_.push_back(type_for({keys.second}));
  }
  widened_ = types_;
}

converted_key key_types::keys_for(std::span<const column> columns, rounding way) const {
  return convert(columns, widened_, way);
}

void key_types::check(const any_index& index, std::span<const column> columns,
                      std::size_t keys) const {
  check_keys(index, columns, keys, types_.size());
}

any_index key_types::build(const index_descriptor& kind, std::span<const column> keys,
                           const std::optional<column>& rows) const {
  const context& device = keys.front().context();
  check_key_columns(keys.size(), types_.size(), kind.name);
  check_columns(device, keys);
  std::vector<column> exact;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (kind.answers(query::floor)) {
      check_order_is_by_value(keys[i]);
    }
    exact.push_back(without_loss(keys[i], types_.at(i)));
  }
  const converted_key given = keys_for(exact);
  const kept_rows present(device, given.nulls);
  const std::optional<shared_column> numbers =
      rows ? present.of(checked_rows(*rows, given.keys.size, "rows", npos)) : present.rows();
  return {device, kind, present.of(given.keys), std::optional<typed_column>(numbers)};
}

std::size_t key_types::apply(any_index& index, edit change, std::span<const column> keys,
                             const std::optional<column>& rows) const {
  const context& device = index.owner();
  check(index, keys, 1);
  if (change == edit::erase) {
    const converted_key given = keys_for(keys);
    return index.apply(change, kept_rows(device, given.unusable(device)).of(given.keys), {});
  }
  std::vector<column> exact;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    exact.push_back(without_loss(keys[i], types_[i]));
  }
  const converted_key given = keys_for(exact);
  const kept_rows present(device, given.nulls);
  return index.apply(change, present.of(given.keys),
                     present.of(checked_rows(rows.value(), given.keys.size, "rows", npos)));
}

std::vector<column> key_types::entries(const any_index& index) const {
  entry_buffers listed = index.device_entries();
  std::vector<column> columns =
      columns_for(index.owner(), {std::move(listed.keys), index.core().type()});
  columns.push_back(rows_column(index.owner(), {std::move(listed.rows), row_type}));
  return columns;
}

std::vector<column> key_types::columns_for(const context& device, const shared_column& keys) const {
  const std::array parts = types_.size() == 2 ? split_pairs(device, keys) : std::array{keys, keys};
  std::vector<column> columns;
  for (std::size_t i = 0; i < types_.size(); ++i) {
    columns.push_back(without_loss(make_column(device, widened_[i], {parts.at(i)}), types_[i]));
  }
  return columns;
}

bool key_types::are_ready(std::span<const column> columns) const {
  return types_.size() == 1 && std::ranges::all_of(columns, [&](const column& one) {
           const column_state& own = state_of(one);
           return are_comparable(one.type(), types_[0]) && is_stored_as(one.type(), widened_[0]) &&
                  one.on_device() == columns[0].on_device() &&
                  (one.on_device() || own.host->plain_elements(own.first, own.size) != nullptr) &&
                  !may_have_nulls(one);
         });
}

column key_types::answer_ready(const any_index& index, query asked, std::span<const column> keys,
                               destination wanted) {
  const context& device = index.owner();
  std::vector<shared_column> given;
  std::ranges::transform(keys, std::back_inserter(given), readable_values);
  if (wanted == destination::device || keys.front().on_device()) {
    return answer_column(device, answers_to(index, asked, given), wanted);
  }
  // The pieces of a batch then cross the bus both ways at once.
  const data_type type = asked == query::contains ? type_id::boolean : type_id::int64;
  const std::size_t size = given.front().size;
  const std::shared_ptr<std::byte> out = result_memory(device, size * bytes_of(stored(type)));
  index.answer(asked, views_of(given), {{out.get(), nullptr, size}, stored(type)});
  return make_column(device, type,
                     {shared_column({{out.get(), nullptr, size}, stored(type)}, out)});
}

column key_types::answer(const any_index& index, query asked, std::span<const column> keys,
                         destination wanted, row of_null) const {
  const context& device = index.owner();
  check(index, keys, asked == query::count_range ? 2 : 1);
  if (are_ready(keys)) {
    return answer_ready(index, asked, keys, wanted);
  }
  return answer_each(keys, wanted, query_bytes, [&](std::span<const column> piece) {
    if (asked == query::count_range) {
      const converted_key low = keys_for(piece.first(types_.size()), rounding::ceiling);
      const converted_key high = keys_for(piece.last(types_.size()), rounding::floor);
      return filled(device, answers_to(index, asked, {low.keys, high.keys}),
                    either(device, low.unusable(device), high.unusable(device)), 0);
    }
    const converted_key given = keys_for(piece, rounding_for(asked));
    const row beyond = answer_beyond(index, asked);
    const bool is_rank = asked == query::lower_bound || asked == query::upper_bound;
    return filled(device,
                  filled(device, answers_to(index, asked, {given.keys}), given.missed, beyond),
                  given.nulls, is_rank ? of_null : beyond);
  });
}

match_columns key_types::range(const any_index& index, std::span<const column> bounds) const {
  const context& device = index.owner();
  check(index, bounds, 2);
  const converted_key low = keys_for(bounds.first(types_.size()), rounding::ceiling);
  const converted_key high = keys_for(bounds.last(types_.size()), rounding::floor);
  return list_usable(device, low.keys, high.keys,
                     either(device, low.unusable(device), high.unusable(device)),
                     [&](const auto& lows, const auto& highs) { return index.range(lows, highs); });
}

data_type held_type(const data_type& given) {
  return given.values().id() == type_id::null ? type_id::int64 : given.values();
}

void check_key_columns(std::size_t columns, std::size_t width, std::string_view container) {
  if (columns != width) {
    throw usage_error(fmt::format("the key has {}, but that of this {} has {}",
                                  counted_columns(columns), container, width));
  }
}

void check_keys(const any_index& index, std::span<const column> columns, std::size_t keys,
                std::size_t width) {
  // Each of two bounds has half of the columns.
  check_key_columns(columns.size() / keys, width, index.core().name());
  check_key_columns(columns.size() - (keys - 1) * width, width, index.core().name());
  check_columns(index.owner(), columns);
}

std::vector<column> with_pairs_split(std::span<const column> key) {
  std::vector<column> parts;
  for (const column& given : key) {
    if (given.type().id() != type_id::tagged || is_number(stored(given.type()))) {
      parts.push_back(given);
      continue;
    }
    for (const shared_column& half : split_pairs(given.context(), readable_values(given))) {
      parts.push_back(make_column(given.context(), type_for(half.type), {half}));
    }
  }
  return parts;
}

row_mask flag_reversed_numbers(std::span<const column> lows, std::span<const column> highs,
                               bool or_equal) {
  const context& device = lows.front().context();
  const key_types own(lows, "interval_index");
  const converted_key end = own.keys_for(highs, or_equal ? rounding::below : rounding::floor);
  return either(device, end.missed, flag_greater(device, own.keys_for(lows).keys, end.keys));
}

match_columns list_usable(
    const context& device, const shared_column& low, const shared_column& high,
    const row_mask& unusable,
    const std::function<match_buffers(const typed_column&, const typed_column&)>& list) {
  const kept_rows usable(device, unusable);
  match_buffers found = list(usable.of(low), usable.of(high));
  return {usable.spread_offsets({std::move(found.offsets), {scalar::i64}}),
          {std::move(found.rows), row_type}};
}

shared_column checked_rows(const column& rows, std::size_t count, std::string_view name,
                           std::size_t end) {
  const context& device = rows.context();
  if (!is_integer(rows.type().values()) && !rows.empty()) {
    throw type_error(fmt::format("{} must be integers, not {}", name, rows.type().values().name()));
  }
  if (rows.size() != count) {
    throw usage_error(
        fmt::format("{} keys came with {} in {}; give one for each", count, rows.size(), name));
  }
  const converted_key given =
      convert(count == 0 ? only_nulls(device, type_id::null, 0) : rows, type_id::uint32);
  if (count != 0 &&
      largest(device, filled(device, given.keys, given.unusable(device), npos)) >= end) {
    throw usage_error(fmt::format("{} must be from 0 to {}, without nulls", name, end - 1));
  }
  return given.keys;
}

}  // namespace copse::detail

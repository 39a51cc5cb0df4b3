#include "table/column_index.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <copse/detail/untyped_keys.hpp>
#include <copse/error.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "column/moves.hpp"
#include "index/batch_search.hpp"
#include "index/entries.hpp"
#include "index/index_core.hpp"
#include "index/interval_index/between.hpp"
#include "io/index_file.hpp"
#include "io/type_notes.hpp"

namespace copse::detail {
namespace {

// For each row of a column: its code, its flags, and its share of a converted pair.
constexpr std::size_t coded_query_bytes = 32;

std::vector<column> as_both_bounds(std::span<const column> key) {
  std::vector<column> bounds(key.begin(), key.end());
  bounds.insert(bounds.end(), key.begin(), key.end());
  return bounds;
}

search_kind kind_of_search(query asked) {
  return asked == query::find || asked == query::contains || asked == query::count
             ? search_kind::exact
             : search_kind::ordered;
}

/// Slices of `whole`, among which those of one column are one column again.
std::vector<column> shared_like(std::span<const column> piece, std::span<const column> whole) {
  std::vector<column> columns(piece.begin(), piece.end());
  const std::size_t half = whole.size() / 2;
  for (std::size_t i = 0; i < half; ++i) {
    if (are_one_column(whole[i], whole[half + i])) {
      columns[half + i] = columns[i];
    }
  }
  return columns;
}

/// Whether a category of strings has each twice on average, by their number or by their bytes.
bool repeats_its_strings(const column& coded) {
  if (coded.size() >= 2 * coded.categories().size()) {
    return true;
  }
  const shared_column strings = host_values(coded.categories());
  const shared_column codes = host_values(coded);
  const auto* offsets = static_cast<const std::uint64_t*>(strings.host);
  std::uint64_t room = 2 * offsets[strings.size];
  for (const row code : std::span(static_cast<const row*>(codes.host), codes.size)) {
    const std::uint64_t length = offsets[code + 1] - offsets[code];
    if (length > room) {
      return true;
    }
    room -= length;
  }
  return false;
}

/// An empty index may have its type only for want of one: `int64` from a column of nulls, or
/// `float64` from an empty list. So it takes queries of any type there. This gives them with zeros
/// for each column that does not compare, or nothing if they can stay.
std::optional<std::vector<column>> stand_ins(const column_index& index,
                                             std::span<const column> keys) {
  if (index.size() != 0) {
    return std::nullopt;
  }
  std::vector<column> columns(keys.begin(), keys.end());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const data_type& held = index.types()[i % index.types().size()];
    if ((held == type_id::int64 || held == type_id::float64) &&
        !are_comparable(keys[i].type(), held)) {
      const context& device = keys[i].context();
      const shared_column zeros(
          buffer::zeroed(device, sizeof(std::int64_t), keys[i].size(), sharing::coarse),
          {scalar::i64});
      columns[i] = make_column(device, type_id::int64, {zeros, device_nulls(keys[i])});
    }
  }
  return std::ranges::equal(columns, keys, are_one_column) ? std::nullopt : std::optional(columns);
}

/// A file names a string by its code only if that saves room.
std::vector<column> for_a_file(std::vector<column> key) {
  for (column& one : key) {
    if (one.type().id() == type_id::category && !one.type().ordered() &&
        !repeats_its_strings(one)) {
      one = decoded(one);
    }
  }
  return key;
}

}  // namespace

column_index column_index::of_keys(const index_descriptor& kind, std::span<const column> keys,
                                   const std::optional<column>& rows) {
  std::vector<column> numbers(keys.begin(), keys.end());
  check_untyped_key(keys.front().context(), keys);
  order_codes codes = kind.editable ? order_codes() : order_codes(numbers, 1);
  const key_types types(numbers, kind.name);
  return {types.build(kind, numbers, rows), types, std::move(codes)};
}

column_index column_index::of_intervals(std::span<const column> bounds, bool half_open) {
  const context& device = bounds.front().context();
  check_untyped_key(device, bounds.first(bounds.size() / 2));
  check_columns(device, bounds.last(bounds.size() / 2));
  check_bounds({nullptr, nullptr, bounds.front().size()}, {nullptr, nullptr, bounds.back().size()});
  std::vector<column> ends(bounds.begin(), bounds.end());
  order_codes codes(ends, 2);
  const std::size_t width = ends.size() / 2;
  const interval_types types({std::span(ends).first(width), "interval_index"}, half_open);
  column_index made(types.build(ends), types.ends(), std::move(codes));
  made.intervals_ = types;
  made.spans_gaps_ =
      !made.codes_.empty() && (made.codes_.codes_last_column() ||
                               (!are_one_column(ends.front(), ends[width]) &&
                                flags_any(device, flag_greater(device, device_values(ends[width]),
                                                               device_values(ends.front())))));
  return made;
}

void column_index::verify() const {
  index_.verify();
  codes_.verify();
}

column_index column_index::clone() const {
  column_index twin(index_.clone(), numbers_, codes_);
  twin.intervals_ = intervals_;
  twin.spans_gaps_ = spans_gaps_;
  return twin;
}

void column_index::save(const std::filesystem::path& path) const {
  if (codes_.empty()) {
    return index_.save(path, note_on(types()));
  }
  if (intervals_) {
    const auto [lows, highs] = ends_of(index_);
    const auto keys = [&](const shared_column& ends) {
      return for_a_file(codes_.keys_for(numbers_.columns_for(owner(), ends)));
    };
    return write_column_intervals(path, keys(lows), keys(highs), half_open());
  }
  std::vector<column> keys = coded_entries();
  const column rows = keys.back();
  keys.pop_back();
  const bool are_positions = check_rows(owner(), device_values(rows), rows.size());
  write_column_entries(path, for_a_file(std::move(keys)),
                       are_positions ? std::nullopt : std::optional(rows));
}

argument column_index::as_argument() const {
  if (codes_.goes_by_categories()) {
    throw usage_error(fmt::format(
        "a kernel cannot search this {}, which goes by the order of its categories; query it "
        "before the launch and pass the rows, or index the categories' codes",
        index_.core().name()));
  }
  if (!codes_.empty()) {
    std::vector<std::string> names;
    std::ranges::transform(types(), std::back_inserter(names), &data_type::name);
    throw usage_error(fmt::format(
        "a kernel can search an index of one column of numbers or times, or of two with at most 64 "
        "bits each, but not this {} "
        "of ({}); query it before the launch and pass the rows, or number its keys with a "
        "dictionary and index the codes",
        index_.core().name(), fmt::join(names, ", ")));
  }
  return index_.as_argument();
}

std::vector<column> column_index::coded_entries() const {
  const std::vector<column> numbers = numbers_.entries(index_);
  std::vector<column> columns = codes_.keys_for(std::span(numbers).first(numbers.size() - 1));
  columns.push_back(numbers.back());
  return columns;
}

std::vector<column> column_index::entries() const {
  std::vector<column> columns = coded_entries();
  std::ranges::transform(columns, columns.begin(), decoded);
  return columns;
}

void column_index::check_width(std::size_t columns) const {
  check_key_columns(columns, types().size(), index_.core().name());
}

void column_index::check(std::span<const column> columns, std::size_t keys) const {
  check_keys(index_, columns, keys, types().size());
}

column column_index::answer_numbers(query asked, std::span<const column> numbers,
                                    destination wanted) const {
  return !intervals_            ? numbers_.answer(index_, asked, numbers, wanted)
         : asked == query::find ? intervals_->innermost(index_, numbers, wanted)
                                : intervals_->count_overlaps(index_, numbers, wanted);
}

column column_index::answer(query asked, std::span<const column> keys, destination wanted,
                            std::size_t first_row) const {
  if (const auto zeros = stand_ins(*this, keys)) {
    return answer(asked, *zeros, wanted, first_row);
  }
  if (codes_.empty()) {
    return answer_numbers(asked, keys, wanted);
  }
  check(keys, asked == query::count_range ? 2 : 1);
  const search_kind kind = intervals_ ? search_kind::overlap : kind_of_search(asked);
  return answer_each(
      keys, wanted, coded_query_bytes * keys.size(), [&](std::span<const column> piece) {
        const std::vector<column> given = shared_like(piece, keys);
        const std::vector<column> numbers = codes_.numbers_for(given, kind, first_row);
        first_row += piece.front().size();
        return asked == query::count_range && spans_gaps_
                   ? intervals_.value().count_overlaps(index_, numbers,
                                                       codes_.flag_reversed(given, half_open()))
                   : device_values(answer_numbers(asked, numbers, destination::device));
      });
}

match_columns column_index::list(std::span<const column> bounds) const {
  check(bounds, 2);
  if (const auto zeros = stand_ins(*this, bounds)) {
    return list(*zeros);
  }
  const std::vector<column> numbers =
      codes_.empty()
          ? std::vector(bounds.begin(), bounds.end())
          : codes_.numbers_for(bounds, intervals_ ? search_kind::overlap : search_kind::ordered);
  return !intervals_ ? numbers_.range(index_, numbers)
         : spans_gaps_
             ? intervals_->overlaps(index_, numbers, codes_.flag_reversed(bounds, half_open()))
             : intervals_->overlaps(index_, numbers);
}

match_columns column_index::list_equal(std::span<const column> keys) const {
  check(keys, 1);
  if (const auto zeros = stand_ins(*this, keys)) {
    return list_equal(*zeros);
  }
  return numbers_.range(index_, codes_.empty()
                                    ? as_both_bounds(keys)
                                    : as_both_bounds(codes_.numbers_for(keys, search_kind::exact)));
}

std::array<column, 2> column_index::bounds_of_prefixes(const column& prefixes) const {
  const auto zeros = stand_ins(*this, {&prefixes, 1});
  return zeros && types().size() == 1 ? std::array{zeros->front(), zeros->front()}
                                      : codes_.bounds_of_prefixes(prefixes);
}

column column_index::count_prefix(std::span<const column> prefixes, destination wanted) const {
  check(prefixes, 1);
  return answer_each(prefixes, wanted, coded_query_bytes, [&](std::span<const column> piece) {
    return device_values(numbers_.answer(index_, query::count_range,
                                         bounds_of_prefixes(piece.front()), destination::device));
  });
}

match_columns column_index::with_prefix(std::span<const column> prefixes) const {
  check(prefixes, 1);
  return numbers_.range(index_, bounds_of_prefixes(prefixes.front()));
}

}  // namespace copse::detail

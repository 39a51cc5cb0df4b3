#include "table/dictionary_types.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/take.hpp"
#include "algorithms/transfer.hpp"
#include "column/counted_columns.hpp"
#include "column/moves.hpp"
#include "index/dictionary/held_keys.hpp"
#include "table/grouping.hpp"

namespace copse::detail {
namespace {

// For each row of a column: its converted value, its flags and its code.
constexpr std::size_t lookup_bytes = 24;

bool has_coded_strings(std::span<const column> key) {
  return std::ranges::any_of(key, [](const column& one) {
    return one.type().id() == type_id::category && family_of(one.type()) == type_family::text;
  });
}

/// The codes that `number` gives the distinct rows, whose strings alone are written out.
template <class Number>
shared_column by_distinct_rows(std::span<const column> key, Number number) {
  const context& device = key.front().context();
  const grouping groups(key, {.nulls = null_keys::skipped});
  std::vector<column> distinct = take_rows(key, rows_column(device, groups.firsts()));
  std::ranges::transform(distinct, distinct.begin(), decoded);
  return gathered(device, number(distinct), groups.codes(), npos);
}

}  // namespace

dictionary_types::dictionary_types(std::span<const data_type> types) {
  for (const data_type& type : types) {
    types_.push_back(type.values().id() == type_id::fixed_bytes ? type_id::bytes : type.values());
  }
}

any_dictionary dictionary_types::make(const context& device) const {
  std::vector<key_type> elements(types_.size());
  std::ranges::transform(types_, elements.begin(),
                         [](const data_type& type) { return stored(widened(type)); });
  return {device, elements};
}

void dictionary_types::check(const any_dictionary& dictionary, std::span<const column> key) const {
  if (key.size() != types_.size()) {
    throw usage_error(fmt::format("the key has {}, but that of this dictionary has {}",
                                  counted_columns(key.size()), types_.size()));
  }
  check_columns(dictionary.owner(), key);
}

dictionary_types::held_key dictionary_types::as_keys(const any_dictionary& dictionary,
                                                     std::span<const column> key) const {
  const context& device = dictionary.owner();
  held_key held;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const converted_key given = convert(key[i], widened(types_[i]));
    held.columns.push_back(as_held(dictionary, i, types_[i], given.keys, key[i].type()));
    held.unusable = either(device, held.unusable, given.unusable(device));
  }
  return held;
}

shared_column dictionary_types::insert(any_dictionary& dictionary,
                                       std::span<const column> key) const {
  check(dictionary, key);
  if (has_coded_strings(key)) {
    return by_distinct_rows(key, [&](const auto& rows) { return insert(dictionary, rows); });
  }
  std::vector<column> exact(key.begin(), key.end());
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (family_of(types_[i]) != type_family::text) {
      exact[i] = without_loss(key[i], types_[i]);
    }
  }
  held_key held = as_keys(dictionary, exact);
  const kept_rows present(dictionary.owner(), held.unusable);
  std::ranges::for_each(held.columns, [&](shared_column& one) { one = present.of(one); });
  return present.spread(inserted(dictionary, held.columns));
}

column dictionary_types::find(const any_dictionary& dictionary, std::span<const column> key,
                              destination wanted) const {
  const context& device = dictionary.owner();
  check(dictionary, key);
  if (has_coded_strings(key)) {
    return answer_column(
        device,
        by_distinct_rows(key,
                         [&](const auto& rows) {
                           return readable_values(find(dictionary, rows, destination::device));
                         }),
        wanted);
  }
  return answer_each(key, wanted, lookup_bytes * key.size(), [&](std::span<const column> piece) {
    const held_key held = as_keys(dictionary, piece);
    return filled(device, found_in(dictionary, held.columns), held.unusable, npos);
  });
}

column dictionary_types::keys(const any_dictionary& dictionary, std::size_t position) const {
  column_buffers parts = dictionary.keys(position);
  const data_type type = widened(types_.at(position));
  return without_loss(make_column(dictionary.owner(), type, {{std::move(parts), stored(type)}}),
                      types_[position]);
}

}  // namespace copse::detail

#include "table/searches.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <copse/error.hpp>
#include <copse/hash_table.hpp>
#include <copse/sorted_index.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/transfer.hpp"
#include "column/moves.hpp"
#include "index/dictionary/members.hpp"
#include "index/key_types.hpp"
#include "runtime/tuning.hpp"
#include "table/categories.hpp"
#include "table/grouping.hpp"
#include "table/key_pairs.hpp"
#include "table/order_codes.hpp"
#include "table/ordering.hpp"

namespace copse::detail {
namespace {

using column_pair = std::array<column, 2>;

// A converted number, its flags and its answer.
constexpr std::size_t member_bytes = 24;

bool is_one_number(std::span<const column> key) {
  return key.size() == 1 && family_of(key[0].type()) != type_family::text;
}

/// Without the rows that have a NaN.
std::vector<column> without_nans(std::vector<column> key) {
  const context& device = key.front().context();
  row_mask nans;
  for (const column& one : key) {
    if (const column numbers = nans_as_nulls(one); numbers.null_count() != one.null_count()) {
      nans = either(device, nans, except(device, device_nulls(numbers), device_nulls(one)));
    }
  }
  if (const kept_rows numbers(device, nans); numbers.rows()) {
    std::ranges::for_each(key, [&](column& one) { one = gathered(one, *numbers.rows()); });
  }
  return key;
}

/// No codes are needed here, which makes a table quicker to build and to search.
column is_among_numbers(const column& asked, const column& known, membership rules,
                        destination wanted) {
  const context& device = asked.context();
  const key_types types({&known, 1}, "hash_table");
  const bool finds_nulls = rules.nulls == null_keys::equal && known.null_count() != 0;
  const auto finished = [&](const shared_column& flags, const converted_key& given) {
    return filled(device, filled(device, flags, given.missed, rules.invert), given.nulls,
                  finds_nulls != rules.invert);
  };
  if (std::max(asked.size(), known.size()) < tuning_of(device).brief_max_rows) {
    // It needs no kernels but those that joins and groups compile too.
    const converted_key held = types.keys_for({&known, 1});
    const converted_key given = types.keys_for({&asked, 1});
    const shared_column flags =
        flag_members(device, kept_rows(device, held.nulls).of(held.keys), given.keys, rules.invert);
    return answer_column(device, finished(flags, given), wanted);
  }
  const any_index table = types.build(hash_table_descriptor, {&known, 1}, std::nullopt);
  if (!rules.invert && types.are_ready({&asked, 1})) {
    return key_types::answer_ready(table, query::contains, {&asked, 1}, wanted);
  }
  return answer_each({&asked, 1}, wanted, member_bytes, [&](std::span<const column> piece) {
    const converted_key given = types.keys_for(piece);
    const column keys = borrowed(device, given.keys);
    const shared_column flags = readable_values(
        key_types::answer_ready(table, query::contains, {&keys, 1}, destination::device));
    return finished(rules.invert ? flag_equal(device, flags, 0) : flags, given);
  });
}

/// Numbers that have the order of both keys, in which a null is a value too.
column_pair joint_ranks(std::span<const column> one, std::span<const column> other) {
  std::vector<column> both;
  for (std::size_t i = 0; i < one.size(); ++i) {
    both.push_back(concatenated(in_one_type(one[i], other[i])));
  }
  const column ranks = rows_column(both[0].context(), grouping(both, {.sorted = true}).codes());
  return {ranks.slice(0, one[0].size()), ranks.slice(one[0].size(), other[0].size())};
}

/// Numbers that have the order of each string of `asked` among `known`. Nulls stay.
column_pair string_ranks(const column& known, const column& asked) {
  std::vector<column> held{known};
  const order_codes codes(held, 1);
  return {held.front(), codes.numbers_for({&asked, 1}, search_kind::ordered).front()};
}

/// The places of both in the order of the first one's categories.
column_pair category_places(const column& ordered, const column& other) {
  return {category_ranks(ordered).ranks(ordered), places_among_categories(ordered, other)};
}

/// Two columns of numbers or times that are ordered as these are.
column_pair as_numbers(const column& known, const column& asked) {
  if (known.type().ordered() &&
      (asked.type().id() == type_id::category || !categories_rise(known))) {
    return category_places(known, asked);
  }
  if (asked.type().ordered() && known.type().id() == type_id::category) {
    return category_places(asked, known);
  }
  const column typed = is_untyped(known) && !is_untyped(asked)
                           ? only_nulls(known.context(), asked.type().values(), known.size())
                           : known;
  return family_of(typed.type()) == type_family::text ? string_ranks(typed, asked)
                                                      : column_pair{typed, asked};
}

}  // namespace

column is_among(std::span<const column> asked, std::span<const column> known, membership rules,
                destination wanted) {
  std::vector<column> held = padded_like(known, asked);
  check_columns(asked.front().context(), held);
  if (!rules.finds_nans) {
    held = without_nans(std::move(held));
  }
  if (is_one_number(held) && !is_untyped(held[0]) && asked[0].type().id() != type_id::category) {
    return is_among_numbers(asked[0], held[0], rules, wanted);
  }
  return key_table(held, rules.nulls).contains(asked, rules.invert, wanted);
}

column ranks_among(std::span<const column> asked, std::span<const column> known,
                   const std::optional<column>& sorter, bool upper, destination wanted) {
  std::vector<column> keys = padded_like(known, asked);
  std::vector<column> queries(asked.begin(), asked.end());
  check_columns(asked.front().context(), keys);
  const std::size_t size = keys.front().size();
  if (sorter) {
    const shared_column rows = checked_rows(*sorter, size, "sorter", size);
    std::ranges::for_each(keys, [&](column& one) { one = gathered(one, rows); });
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto [key, query] = as_numbers(keys[i], queries[i]);
    keys[i] = key;
    queries[i] = query;
  }
  if (keys.size() != 1) {
    const auto [key, query] = joint_ranks(keys, queries);
    keys = {key};
    queries = {query};
  }
  const key_types types(keys, "sorted_index");
  const any_index index = types.build(sorted_index_descriptor, keys, std::nullopt);
  return types.answer(index, upper ? query::upper_bound : query::lower_bound, queries, wanted,
                      static_cast<row>(upper ? size : index.size()));
}

}  // namespace copse::detail

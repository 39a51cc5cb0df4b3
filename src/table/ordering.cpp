#include "table/ordering.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>
#include <copse/select.hpp>

#include "algorithms/argsort.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/transfer.hpp"
#include "algorithms/word_packer.hpp"
#include "column/moves.hpp"
#include "table/few_order.hpp"
#include "table/grouping.hpp"

namespace copse::detail {
namespace {

/// The categories of several chunks lie end to end. Each chunk must repeat the start of one list.
void check_one_order(const column_state& categories, const shared_column& ranks) {
  const shared_column copy = downloaded(categories.device, ranks);
  const std::span each(static_cast<const row*>(copy.host), copy.size);
  const auto leaps = [](row before, row next) { return next != 0 && next != before + 1; };
  if (std::ranges::adjacent_find(each, leaps) != each.end() ||
      std::ranges::any_of(categories.later_lists, [&](std::size_t at) { return each[at] != 0; })) {
    throw type_error(
        "the chunks of this ordered category have different categories, and so no one order; give "
        "them the same");
  }
}

/// A column whose elements have the order of its values.
struct sortable {
  column_parts parts;
  /// Zero for all of their type's.
  unsigned bits;
};

sortable sortable_of(const column& given) {
  const column values = decoded_if_shorter(given);
  if (values.type().id() != type_id::category) {
    return {readable_parts(values), values.type().id() == type_id::boolean ? 1U : 0U};
  }
  const category_ranks places(values);
  return {readable_parts(places.ranks(values)),
          static_cast<unsigned>(std::bit_width(places.size()))};
}

shared_column by_comparing(const context& device, std::span<const sortable> key,
                           std::span<const order> wanted) {
  std::vector<ordered_field> fields;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const auto& [values, nulls] = key[i].parts;
    fields.push_back({on_device(device, values), memory_of(device, nulls), wanted[i]});
  }
  shared_column rows = new_column(device, key.front().parts.values.size, row_type);
  few_in_order(fields, rows.memory(device));
  return rows;
}

shared_column by_digits(const context& device, std::span<const sortable> key,
                        std::span<const order> wanted) {
  const std::size_t size = key.front().parts.values.size;
  std::vector<shared_column> words;
  std::vector<order> directions;
  // Neighbours of one direction share their words.
  for (std::size_t next = 0; next < key.size();) {
    const order own = wanted[next];
    word_packer packer(device, size);
    for (; next < key.size() && wanted[next] == own; ++next) {
      const auto& [values, nulls] = key[next].parts;
      if (nulls) {
        packer.add_flag(nulls, own == order::ascending);
      }
      packer.add(values, nulls, key[next].bits);
    }
    std::ranges::copy(packer.words(), std::back_inserter(words));
    directions.resize(words.size(), own);
  }
  return filled_column(device, size, row_type, [&](const typed_output& rows) {
    sort_rows(device, views_of(words), directions, rows);
  });
}

void check_directions(std::size_t columns, std::size_t directions) {
  if (directions != columns) {
    throw usage_error(
        fmt::format("{} columns came with {} directions; give one for each, or one for all",
                    columns, directions));
  }
}

}  // namespace

shared_column sorted_rows(std::span<const column> key, order wanted) {
  return sorted_rows(key, std::vector(key.size(), wanted));
}

shared_column sorted_rows(std::span<const column> key, std::span<const order> wanted) {
  const context& device = key.front().context();
  const std::size_t size = key.front().size();
  check_columns(device, key);
  check_row_count(size);
  check_directions(key.size(), wanted.size());
  std::vector<sortable> columns;
  std::size_t characters = 0;
  for (const column& one : key) {
    characters += columns.emplace_back(sortable_of(one)).parts.values.characters.size;
  }
  return are_few_to_order(device, size, characters) ? by_comparing(device, columns, wanted)
                                                    : by_digits(device, columns, wanted);
}

shared_column sorted_lines(std::span<const column> key, std::span<const order> wanted,
                           std::size_t length) {
  check_directions(key.size(), wanted.size());
  const context& device = key.front().context();
  const std::size_t lines = key.front().size() / std::max<std::size_t>(length, 1);
  const region numbers(first_rows(device, std::max(lines, length)).memory());
  const auto along = [&](std::int64_t line_step, std::int64_t step) {
    return shared_column(gather_strided(numbers, sizeof(row), 0,
                                        std::array{axis{lines, line_step}, axis{length, step}}),
                         row_type);
  };
  std::vector<column> columns{rows_column(device, along(1, 0))};
  columns.insert(columns.end(), key.begin(), key.end());
  std::vector directions{order::ascending};
  std::ranges::copy(wanted, std::back_inserter(directions));
  return gathered(device, along(0, 1), sorted_rows(columns, directions));
}

category_ranks::category_ranks(const column& coded) : model_(coded.slice(0, 0)) {
  const bool ordered = coded.type().ordered();
  const grouping distinct({&coded.categories(), 1}, {.sorted = !ordered});
  ranks_ = distinct.codes();
  categories_ = distinct.firsts();
  const column_state& lists = state_of(coded.categories());
  if (ordered && (size() != ranks_.size || !lists.later_lists.empty())) {
    check_one_order(lists, ranks_);
  }
}

column category_ranks::ranks(const column& coded) const {
  const column_parts codes = readable_parts(coded);
  return make_column(coded.context(), type_id::uint32,
                     {gathered(coded.context(), ranks_, codes.values), codes.nulls});
}

column category_ranks::with_ranks(const column& ranks) const {
  const column_parts given = readable_parts(ranks);
  return column_like(model_, {gathered(ranks.context(), categories_, given.values), given.nulls});
}

}  // namespace copse::detail

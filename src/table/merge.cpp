#include "table/merge.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "algorithms/cast.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/transfer.hpp"
#include "column/naming.hpp"
#include "memory/allocation.hpp"
#include "table/asof_join.hpp"
#include "table/categories.hpp"
#include "table/grouping.hpp"
#include "table/join.hpp"
#include "table/ordering.hpp"
#include "table/table_rows.hpp"

namespace copse {
namespace detail {
namespace {

using name_span = std::span<const std::string>;

bool is_one_sided(how kind) { return kind == how::semi || kind == how::anti; }

gaps gaps_among(const context& device, const shared_column& rows) {
  return largest(device, rows) == npos ? gaps::possible : gaps::none;
}

merged_side absent_side(const context& device, std::size_t size) {
  const shared_column rows = new_column(device, size, {scalar::u32});
  if (size != 0) {
    rows.memory(device).fill(0xFF, size * sizeof(row));
  }
  return {rows, size == 0 ? gaps::none : gaps::possible};
}

void check_unique(std::span<const column> key, null_keys nulls, std::string_view side) {
  const context& device = key.front().context();
  const row_mask skipped = nulls == null_keys::skipped ? nulls_of_any(key) : row_mask();
  const std::size_t present =
      key.front().size() - (skipped ? selection(skipped->memory(device), skipped->size).size() : 0);
  if (grouping(key, {.nulls = nulls, .with_codes = false}).size() != present) {
    throw usage_error(fmt::format(
        "the keys of {} repeat, but the merge was asked to validate that they are unique", side));
  }
}

name_span right_names_of(name_span left, name_span right, std::string_view word) {
  if (!right.empty() && right.size() != left.size()) {
    throw usage_error(
        fmt::format("{0} and right_{0} must name as many columns, but name {1} and {2}", word,
                    left.size(), right.size()));
  }
  return right.empty() ? left : right;
}

/// The names of a key's columns in both tables, with those columns.
struct merge_key {
  merge_key(const table& left_table, name_span own, const table& right_table, name_span others)
      : names(own),
        right_names(others),
        left(columns_of_side(left_table, own, "left")),
        right(columns_of_side(right_table, others, "right")) {
    if (left_table.names().empty() || right_table.names().empty()) {
      throw usage_error("a table without columns cannot be merged");
    }
    require_same_context(left_table.columns()[0].context(), right_table.columns()[0].context());
  }

  static std::vector<column> columns_of_side(const table& side, name_span names,
                                             std::string_view word) {
    try {
      return columns_named(side, names);
    } catch (const name_error& cause) {
      throw name_error(fmt::format("on the {}, {}", word, cause.what()));
    }
  }

  /// The result of `work`, whose errors name the key.
  template <class Work>
  auto named_in_errors(Work work) const {
    const auto subject = [&] {
      const std::optional<std::size_t> place = first_mismatch(left, right);
      return fmt::format("in the merge on '{}'",
                         fmt::join(place ? names.subspan(*place, 1) : names, "', '"));
    };
    return naming(subject, work);
  }

  name_span names;
  name_span right_names;
  std::vector<column> left;
  std::vector<column> right;
};

std::vector<column> fetched(std::span<const column> columns, const merged_side& side) {
  return side.is_whole ? std::vector(columns.begin(), columns.end())
                       : at_rows(columns, side.rows, side.missing);
}

/// Makes the columns of a merge from the rows of its sides.
class merge_builder {
 public:
  merge_builder(const table& left, const table& right, const merge_key& key,
                std::array<merged_side, 2> sides)
      : left_(left), right_(right), key_(key), sides_(std::move(sides)) {}

  /// `only` is the one side that has rows, if there is such.
  void sort_by_key(std::optional<std::size_t> only) {
    std::vector<column> key;
    for (std::size_t i = 0; i < key_.left.size(); ++i) {
      key.push_back(only == 1U ? fetched({&key_.right[i], 1}, sides_[1])[0] : key_column(i));
    }
    const shared_column places = key_.named_in_errors([&] { return sorted_rows(key); });
    for (merged_side& side : sides_) {
      if (side.rows.size == places.size) {
        side = {gathered(device(), side.rows, places), side.missing};
      }
    }
    traced_.reset();
  }

  [[nodiscard]] merged_table one_side(std::size_t side) const {
    const table& own = side == 0 ? left_ : right_;
    merged_table made{{own.names(), fetched(own.columns(), sides_.at(side))}, {}};
    for (std::size_t i = 0; i < own.names().size(); ++i) {
      made.origins.emplace_back(side * left_.names().size() + i);
    }
    return made;
  }

  [[nodiscard]] merged_table both_sides(const std::pair<std::string, std::string>& suffixes,
                                        const std::string& indicator = {}) {
    // For each left column that is a key of the same name on both sides, its number in the key.
    std::vector<std::optional<std::size_t>> in_key;
    std::ranges::transform(left_.names(), std::back_inserter(in_key),
                           [&](const std::string& name) { return shared_key(name); });
    std::vector<std::string> names;
    std::vector<std::optional<std::size_t>> origins;
    for (std::size_t i = 0; i < in_key.size(); ++i) {
      const std::string& name = left_.names()[i];
      names.push_back(right_.contains(name) && !in_key[i] ? name + suffixes.first : name);
      origins.emplace_back(i);
    }
    std::vector<column> rights;
    for (std::size_t i = 0; i < right_.names().size(); ++i) {
      const std::string& name = right_.names()[i];
      if (!shared_key(name)) {
        names.push_back(left_.contains(name) ? name + suffixes.second : name);
        origins.emplace_back(in_key.size() + i);
        rights.push_back(right_.columns()[i]);
      }
    }
    check_names(names, suffixes, indicator);

    std::vector<column> columns = left_columns(in_key);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].type() != left_.columns()[i].type()) {
        origins[i].reset();
      }
    }
    std::ranges::copy(fetched(rights, sides_[1]), std::back_inserter(columns));
    if (!indicator.empty()) {
      names.push_back(indicator);
      origins.emplace_back();
      columns.push_back(sides_of_each_row());
    }
    return {{std::move(names), std::move(columns)}, std::move(origins)};
  }

 private:
  /// Its number in the key, if both sides have that name for it.
  [[nodiscard]] std::optional<std::size_t> shared_key(const std::string& name) const {
    for (std::size_t i = 0; i < key_.names.size(); ++i) {
      if (key_.names[i] == name && key_.right_names[i] == name) {
        return i;
      }
    }
    return std::nullopt;
  }

  static void check_names(name_span names, const std::pair<std::string, std::string>& suffixes,
                          const std::string& indicator) {
    std::unordered_set<std::string_view> seen;
    for (const std::string& name : names) {
      if (!seen.insert(name).second) {
        throw usage_error(
            fmt::format("the suffixes '{}' and '{}' give two columns the name '{}'; choose others",
                        suffixes.first, suffixes.second, name));
      }
    }
    if (!indicator.empty() && seen.contains(indicator)) {
      throw usage_error(
          fmt::format("indicator is '{}'; give a name that no column has", indicator));
    }
  }

  [[nodiscard]] const context& device() const { return left_.columns().front().context(); }

  const traced_pairs& traced() {
    if (!traced_) {
      return traced_.emplace(
          trace_pairs(device(), {sides_[0].rows, sides_[1].rows}, static_cast<row>(left_.size())));
    }
    return *traced_;
  }

  /// The left's values, and the right's where there is no left row.
  column key_column(std::size_t number) {
    if (sides_[0].missing == gaps::none) {
      return fetched({&key_.left[number], 1}, sides_[0])[0];
    }
    check_row_count(left_.size() + right_.size());
    const column both = naming_column(
        key_.names[number], [&] { return end_to_end(key_.left[number], key_.right[number]); });
    return gathered(both, traced().either);
  }

  std::vector<column> left_columns(std::span<const std::optional<std::size_t>> in_key) {
    if (sides_[0].missing == gaps::none) {
      return fetched(left_.columns(), sides_[0]);
    }
    std::vector<column> others;
    for (std::size_t i = 0; i < in_key.size(); ++i) {
      if (!in_key[i]) {
        others.push_back(left_.columns()[i]);
      }
    }
    others = fetched(others, sides_[0]);
    std::vector<column> columns;
    auto next = others.begin();
    for (const std::optional<std::size_t>& number : in_key) {
      columns.push_back(number ? key_column(*number) : *next++);
    }
    return columns;
  }

  column sides_of_each_row() {
    const column words(device(), std::vector<std::string>{"left_only", "right_only", "both"},
                       type_id::string);
    return make_column(device(), data_type::category(words.type()), {traced().origins}, words);
  }

  const table& left_;
  const table& right_;
  const merge_key& key_;
  std::array<merged_side, 2> sides_;
  std::optional<traced_pairs> traced_;
};

}  // namespace

std::optional<std::size_t> first_mismatch(std::span<const column> left_key,
                                          std::span<const column> right_key) {
  for (std::size_t i = 0; i < std::min(left_key.size(), right_key.size()); ++i) {
    const column& left = left_key[i];
    const column& right = right_key[i];
    if (!are_comparable(left.type(), right.type()) && !is_untyped(left) && !is_untyped(right)) {
      return i;
    }
  }
  return std::nullopt;
}

std::array<merged_side, 2> merge_rows(std::span<const column> left_key,
                                      std::span<const column> right_key,
                                      const merge_options& options) {
  const context& device = left_key.front().context();
  const null_keys nulls{options.nulls_equal};
  if (options.left_unique) {
    check_unique(left_key, nulls, "left");
  }
  if (options.right_unique) {
    check_unique(right_key, nulls, "right");
  }
  const joined_rows pairs = options.by_right
                                ? join_columns(right_key, left_key, options.how, nulls)
                                : join_columns(left_key, right_key, options.how, nulls);
  const bool keeps_lone_rows = options.how == how::left || options.how == how::outer;
  const merged_side first{pairs.left,
                          options.how == how::outer ? gaps_among(device, pairs.left) : gaps::none,
                          pairs.keeps_left};
  const merged_side second =
      is_one_sided(options.how)
          ? absent_side(device, pairs.left.size)
          : merged_side{pairs.right,
                        keeps_lone_rows ? gaps_among(device, pairs.right) : gaps::none};
  return options.by_right ? std::array{second, first} : std::array{first, second};
}

merged_table merge_tables(const table& left, const table& right, name_span on,
                          const merge_options& options, bool with_absent_side) {
  const merge_key key(left, on, right, right_names_of(on, options.right_on, "on"));
  const bool has_one_side = is_one_sided(options.how) && !with_absent_side;
  if (!options.indicator.empty() && has_one_side) {
    throw usage_error("a semi or an anti merge has one side's columns, so it takes no indicator");
  }
  const auto every_pair = [&] {
    const context& device = left.columns().front().context();
    merge_options all = options;
    all.nulls_equal = true;
    return merge_rows(std::array{only_nulls(device, type_id::int8, left.size())},
                      std::array{only_nulls(device, type_id::int8, right.size())}, all);
  };
  merge_builder builder(left, right, key, on.empty() ? every_pair() : key.named_in_errors([&] {
    return merge_rows(key.left, key.right, options);
  }));
  const std::optional<std::size_t> only =
      has_one_side ? std::optional<std::size_t>(options.by_right) : std::nullopt;
  if (options.sorted && !on.empty()) {
    builder.sort_by_key(only);
  }
  return only ? builder.one_side(*only) : builder.both_sides(options.suffixes, options.indicator);
}

merged_table merge_tables_asof(const table& left, const table& right, const std::string& on,
                               const merge_asof_options& options) {
  const name_span right_by = right_names_of(options.by, options.right_by, "by");
  std::vector<std::string> names = options.by;
  std::vector<std::string> right_names(right_by.begin(), right_by.end());
  names.push_back(on);
  right_names.push_back(options.right_on.value_or(on));
  const merge_key key(left, names, right, right_names);
  const std::size_t width = options.by.size();
  const shared_column rows = key.named_in_errors([&] {
    return asof_join_columns(std::span(key.left).first(width), key.left.back(),
                             std::span(key.right).first(width), key.right.back(), options.match,
                             null_keys{options.nulls_equal});
  });
  const merged_side partners{rows, gaps_among(key.left.back().context(), rows)};
  return merge_builder(left, right, key, {merged_side{{}, gaps::none, true}, partners})
      .both_sides(options.suffixes);
}

}  // namespace detail

table merge(const table& left, const table& right, const std::vector<std::string>& on,
            const merge_options& options) {
  return detail::merge_tables(left, right, on, options).whole;
}

table merge_asof(const table& left, const table& right, const std::string& on,
                 const merge_asof_options& options) {
  return detail::merge_tables_asof(left, right, on, options).whole;
}

}  // namespace copse

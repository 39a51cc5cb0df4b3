#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <copse/asof_join.hpp>
#include <copse/join.hpp>
#include <copse/table.hpp>

namespace copse {

struct merge_options {
  /// `semi` and `anti` give only the left's columns.
  copse::how how = copse::how::inner;
  /// Whether the sides swap their roles, so that `how::left` keeps every right row, in its place.
  /// The left's columns still come first.
  bool by_right = false;
  /// The names of the key in the right table, if they are not those of the left.
  std::vector<std::string> right_on{};
  /// Added to the names that both sides have.
  std::pair<std::string, std::string> suffixes{"_x", "_y"};
  /// Whether a null key matches a null key.
  bool nulls_equal = false;
  /// Whether a key that repeats on that side is a `usage_error`.
  bool left_unique = false;
  bool right_unique = false;
  /// Whether the rows go by key, with nulls last, and not as `join` gives them.
  bool sorted = false;
  /// Unless empty, the name of a last column: a category of "left_only", "right_only" and "both".
  std::string indicator{};
};

/// The columns of both tables, for each pair of rows that `join` gives for the columns `on`. If
/// `on` is empty, every row meets every other. A key with one name on both sides is one column,
/// which has the right's values where there is no left row. Blocks.
[[nodiscard]] table merge(const table& left, const table& right, const std::vector<std::string>& on,
                          const merge_options& options = {});

struct merge_asof_options {
  /// The name of the times in the right table, if it is not that of the left.
  std::optional<std::string> right_on{};
  /// Columns that must be equal in both rows, and their names in the right table if those differ.
  std::vector<std::string> by{};
  std::vector<std::string> right_by{};
  /// The direction and the tolerance, and whether an equal time matches.
  asof_options<distance> match{};
  /// Added to the names that both sides have.
  std::pair<std::string, std::string> suffixes{"_x", "_y"};
  /// Whether a null key matches a null key.
  bool nulls_equal = false;
};

/// Each left row, with the right row that `asof_join` gives for the times `on`, or with nulls.
/// Nothing need be sorted. Blocks.
[[nodiscard]] table merge_asof(const table& left, const table& right, const std::string& on,
                               const merge_asof_options& options = {});

}  // namespace copse

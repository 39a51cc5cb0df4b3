#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <copse/merge.hpp>

#include "algorithms/column_rows.hpp"

namespace copse::detail {

/// The row of one table for each row of a merge, on the device.
struct merged_side {
  shared_column rows;
  /// `possible` only if there is one.
  gaps missing = gaps::none;
  /// Whether they are all its rows, each once and in order.
  bool is_whole = false;
};

/// The first place at which the two keys have types that do not compare.
std::optional<std::size_t> first_mismatch(std::span<const column> left_key,
                                          std::span<const column> right_key);

/// Those of the left and of the right, by all options but `sorted`. A semi or an anti merge has
/// a gap in every row of its other side.
std::array<merged_side, 2> merge_rows(std::span<const column> left_key,
                                      std::span<const column> right_key,
                                      const merge_options& options);

struct merged_table {
  table whole;
  /// For each column, the one whose type it has, among the left's and then the right's.
  std::vector<std::optional<std::size_t>> origins;
};

/// As the public `merge` and `merge_asof`. If `with_absent_side`, an anti merge also gives the
/// other side's columns, as nulls.
merged_table merge_tables(const table& left, const table& right, std::span<const std::string> on,
                          const merge_options& options, bool with_absent_side = false);
merged_table merge_tables_asof(const table& left, const table& right, const std::string& on,
                               const merge_asof_options& options);

}  // namespace copse::detail

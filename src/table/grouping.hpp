#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "table/key_table.hpp"
#include "table/statistics.hpp"

namespace copse::detail {

struct grouping_options {
  null_keys nulls = null_keys::equal;
  /// Whether the groups go in the order of their keys, and not by first appearance.
  bool sorted = false;
  /// Whether each row with a NaN, or with a null among floats or times, is a group of its own.
  bool missing_apart = false;
  /// Without the codes, it tells only the groups' first rows.
  bool with_codes = true;
};

/// From a sample, about how many rows have the key of a row that is drawn at random, that one
/// included; or nothing, if the rows are so few that numbering them all is as quick. Blocks.
std::optional<double> rows_per_key(const column& key);

/// The rows of a key, in groups of equal ones. All that it gives is on the device.
class grouping {
 public:
  explicit grouping(std::span<const column> key, const grouping_options& options = {});

  [[nodiscard]] std::size_t size() const noexcept { return firsts_.size; }
  /// Each row's group, or `npos` if it was skipped.
  [[nodiscard]] const shared_column& codes() const noexcept { return codes_; }
  [[nodiscard]] const shared_column& firsts() const noexcept { return firsts_; }

  [[nodiscard]] grouped_rows rows() const;

 private:
  void sort(std::span<const column> key, bool with_codes);

  context device_;
  shared_column codes_;
  shared_column firsts_;
};

}  // namespace copse::detail

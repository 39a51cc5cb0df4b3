#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "index/interval_index/interval_types.hpp"
#include "table/order_codes.hpp"

namespace copse::detail {

/// An index of any kind, with the types that its keys stand for, and its calls on columns. The key
/// of a sorted index or of intervals may be any columns. Bounds are the low columns, and then the
/// high ones.
class column_index {
 public:
  /// Without `rows`, key `i` gets row `i`.
  [[nodiscard]] static column_index of_keys(const index_descriptor& kind,
                                            std::span<const column> keys,
                                            const std::optional<column>& rows);
  [[nodiscard]] static column_index of_intervals(std::span<const column> bounds, bool half_open);

  [[nodiscard]] const context& owner() const { return index_.owner(); }
  [[nodiscard]] const std::vector<data_type>& types() const noexcept {
    return codes_.empty() ? numbers_.types() : codes_.types();
  }
  [[nodiscard]] bool half_open() const noexcept { return intervals_ && intervals_->half_open(); }
  [[nodiscard]] std::size_t size() const noexcept { return index_.size(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return index_.bytes() + codes_.bytes(); }
  void verify() const;
  [[nodiscard]] column_index clone() const;
  void save(const std::filesystem::path& path) const;
  /// Throws `usage_error` unless its key is one or two numbers as they are.
  [[nodiscard]] argument as_argument() const;
  /// The keys in order, and then their rows.
  [[nodiscard]] std::vector<column> entries() const;

  /// Throws `usage_error` unless a key has so many columns.
  void check_width(std::size_t columns) const;

  /// `count_range` takes bounds. Of intervals, it counts the overlaps, and `find` gives the
  /// innermost. An error counts the rows from `first_row`.
  [[nodiscard]] column answer(query asked, std::span<const column> keys, destination wanted,
                              std::size_t first_row = 0) const;
  /// The rows between the bounds, or those of the intervals that meet them.
  [[nodiscard]] match_columns list(std::span<const column> bounds) const;
  [[nodiscard]] match_columns list_equal(std::span<const column> keys) const;
  [[nodiscard]] column count_prefix(std::span<const column> prefixes, destination wanted) const;
  [[nodiscard]] match_columns with_prefix(std::span<const column> prefixes) const;

  std::size_t apply(edit change, std::span<const column> keys, const std::optional<column>& rows) {
    return numbers_.apply(index_, change, keys, rows);
  }
  void reserve(std::size_t entries) { index_.reserve(entries); }

 private:
  column_index(any_index index, key_types numbers, order_codes codes)
      : index_(std::move(index)), numbers_(std::move(numbers)), codes_(std::move(codes)) {}

  void check(std::span<const column> columns, std::size_t keys) const;
  [[nodiscard]] column answer_numbers(query asked, std::span<const column> numbers,
                                      destination wanted) const;
  /// The least and the greatest number of the keys that start with each prefix.
  [[nodiscard]] std::array<column, 2> bounds_of_prefixes(const column& prefixes) const;
  /// The keys of the entries with strings as categories, and then their rows.
  [[nodiscard]] std::vector<column> coded_entries() const;

  any_index index_;
  key_types numbers_;
  order_codes codes_;
  std::optional<interval_types> intervals_;
  /// Whether an interval may hold a gap between two codes. A query that lies within that gap then
  /// meets it, unless it is reversed.
  bool spans_gaps_ = false;
};

}  // namespace copse::detail

#pragma once

// An ordered index holds one or two numbers for a key. Any other key gets there in steps, each of
// which replaces one or two of its columns by a code in the same order. A step keeps the distinct
// values that the index's keys have there. The value with the rank r has the code 2r + 1, and a
// query between two of them has the even code between theirs, so it keeps its place.
//
// Strings, ordered categories that do not rise, and long decimals beside other columns each take a
// step. Then the first two columns become one, until two are left.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "column/column_state.hpp"

namespace copse::detail {

class value_order;

/// What becomes of a query's value that is none of a column's ordered categories.
enum class search_kind : std::uint8_t {
  /// It differs from all keys.
  exact,
  /// It is a `type_error`, unless both bounds start with it, so that no key lies between them.
  ordered,
  /// It counts as a null, and so meets no interval.
  overlap
};

/// The steps of one index. They never change, and copies share them.
class order_codes {
 public:
  /// Those of an index that holds its keys as they are.
  order_codes() = default;
  /// `keys` are the columns of `sides` keys in turn: one, or the two ends of intervals. It replaces
  /// them by the numbers that the index is to hold.
  order_codes(std::vector<column>& keys, std::size_t sides);

  /// Whether the keys needed no step.
  [[nodiscard]] bool empty() const noexcept { return steps_.empty(); }
  /// Those of the key's columns. A category stands for its values.
  [[nodiscard]] const std::vector<data_type>& types() const noexcept { return types_; }
  /// Whether the last number is a code too, and not the key's last column.
  [[nodiscard]] bool codes_last_column() const noexcept { return codes_last_column_; }
  /// Whether a column goes by the order of its categories, and not by their values.
  [[nodiscard]] bool goes_by_categories() const;
  [[nodiscard]] std::size_t bytes() const noexcept;
  void verify() const;

  /// The numbers for the columns of one key, or of two in turn. A null stays one. An error counts
  /// their rows from `first_row`.
  [[nodiscard]] std::vector<column> numbers_for(std::span<const column> keys, search_kind kind,
                                                std::size_t first_row = 0) const;
  /// Back from the numbers of one of its own keys. Strings come as categories.
  [[nodiscard]] std::vector<column> keys_for(std::span<const column> numbers) const;

  /// The least and the greatest number of the keys that start with each prefix. Throws `type_error`
  /// unless the key is one column of strings in their own order.
  [[nodiscard]] std::array<column, 2> bounds_of_prefixes(const column& prefixes) const;

  /// The rows whose low key is greater than their high key, or if `or_equal`, not less. Their
  /// numbers cannot tell if both lie in one gap.
  [[nodiscard]] row_mask flag_reversed(std::span<const column> bounds, bool or_equal) const;

 private:
  struct step {
    std::size_t first;
    std::size_t width;
    std::shared_ptr<const value_order> order;
  };
  using side_list = std::vector<std::vector<column>>;

  static void apply(const step& own, side_list& sides, search_kind kind, std::size_t first_row = 0);
  /// Adds and applies a step for the values that any side has in those columns.
  void add_values(std::size_t first, std::size_t width, side_list& sides);
  void add_column(std::size_t position, side_list& sides);

  std::vector<data_type> types_;
  std::vector<step> steps_;
  bool codes_last_column_ = false;
};

/// Whether both are copies of one column, so that what is done for one holds for the other.
inline bool are_one_column(const column& one, const column& other) {
  return &state_of(one) == &state_of(other);
}

}  // namespace copse::detail

#pragma once

// A key's columns as few and short words, which are equal where the keys are.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "algorithms/cast.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {

/// The program that packs words, and numbers those of a small range, for so many rows.
library_program key_kernels(const context& device, std::size_t rows);

inline constexpr std::size_t most_word_string_bytes = 15;

/// What the values of a column have in common, apart from its nulls. As it is made, it has none.
struct value_bounds {
  /// Of all that a number or a pair of this type can be.
  static value_bounds of_type(key_type type);
  static value_bounds of_codes(std::size_t count);

  /// Whether strings all fit a word: they have up to so many bytes, of which the last is not zero.
  [[nodiscard]] bool are_short() const { return most[1] >> 60 == 0; }

  /// For each half of a pair, the largest as an unsigned number of the same order. For strings, the
  /// bits that any of their words has.
  std::array<std::uint64_t, 2> most{};
  /// The same of their complements.
  std::array<std::uint64_t, 2> most_inverted{};
};

/// Those of each column, which is of integers, pairs of them, or strings. If they are `guessed`,
/// from a sample of the rows, others may lie outside. Blocks.
std::vector<value_bounds> bounds_of(std::span<const column> columns, bool guessed);

/// What the rows are packed for.
enum class packing {
  /// They are those that the bounds came from, and the words of any that are skipped do not matter,
  /// unless there is a range.
  entering,
  /// The same, but the bounds were guessed.
  checking,
  searching
};

struct packed_key {
  std::vector<shared_column> words;
  /// To be taken from each word, which is still the column's own number.
  std::uint32_t least = 0;
  /// The rows that can equal no key within the bounds. Any other such row has a word that no key
  /// has.
  row_mask unmatched{};
  /// Whether a check has found a value outside the bounds.
  bool strayed = false;
};

/// Gives each column of a key the bits in which its values differ.
class word_layout {
 public:
  struct part {
    /// Nothing for a column that has only nulls.
    std::optional<key_type> type;
    value_bounds bounds;
    /// Whether nulls are among its values.
    bool nullable;
  };

  word_layout() = default;
  /// `most_range` is the largest that a `direct_table` may have.
  word_layout(std::span<const part> parts, std::size_t most_range);

  /// If the key is one 32-bit word of no larger a range, that range. The words of unmatched rows
  /// are then outside it.
  [[nodiscard]] std::optional<std::size_t> range() const { return range_; }
  /// Of all the words of a row.
  [[nodiscard]] std::size_t bytes() const;
  /// Blocks only to check.
  [[nodiscard]] packed_key pack(const context& device, std::span<const converted_key> columns,
                                std::size_t size, packing purpose) const;

 private:
  /// A number, a half of a pair, or a string.
  struct field {
    std::size_t column;
    part of;
    bool second;
    /// Without the one above them, which a nullable field has for its nulls.
    unsigned value_bits;

    [[nodiscard]] unsigned bits() const { return value_bits + (of.nullable ? 1 : 0); }
  };
  struct word {
    std::vector<field> fields;
    unsigned bits = 0;
  };

  class writer;

  std::vector<word> words_;
  std::optional<std::size_t> range_;
  /// Whether the one column serves as the words, as it is.
  bool is_verbatim_ = false;
};

}  // namespace copse::detail

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <copse/detail/any_dictionary.hpp>
#include <copse/detail/any_index.hpp>

#include "algorithms/masks.hpp"
#include "column/answers.hpp"
#include "column/column_state.hpp"
#include "table/direct_table.hpp"
#include "table/key_words.hpp"

namespace copse::detail {

enum class null_keys : bool {
  /// A row with a null has no code, and finds none.
  skipped,
  /// A null is a value like any other.
  equal
};

/// What a `key_table` keeps beside its keys.
struct numbered_parts {
  bool codes = false;
  bool firsts = false;
  /// Whether `find` or `contains` may be called. If not, it need only tell its own keys apart.
  bool searched = true;
  /// How many rows on the device it will be asked for, if that is known.
  std::size_t searches = 0;
};

/// The distinct rows of a key of any columns, numbered by first appearance. Host columns stream if
/// they take more than a sixteenth of the device's memory, and the table keeps no column. Its const
/// calls are safe from many threads.
class key_table {
 public:
  key_table(std::span<const column> key, null_keys nulls, numbered_parts kept = {});

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// The rows that were not skipped.
  [[nodiscard]] const kept_rows& present() const noexcept { return present_; }
  /// Each row's code, or `npos`.
  [[nodiscard]] const shared_column& codes() const noexcept { return codes_; }
  /// Each code's first row.
  [[nodiscard]] const shared_column& firsts() const noexcept { return firsts_; }

  /// Each row's code, or `npos`. The columns have any types that compare with the table's.
  [[nodiscard]] shared_column find(std::span<const column> key) const;
  /// Whether each row has one, or if `invert`, whether it has none.
  [[nodiscard]] column contains(std::span<const column> key, bool invert, destination wanted) const;

 private:
  /// How one column goes into the words.
  struct field {
    data_type type;
    /// It had no values, and compares with every type.
    bool untyped = false;
    /// Whether nulls are among its values.
    bool nullable = false;
    /// Numbers its long strings or categories, so that the words have only their codes.
    std::unique_ptr<any_dictionary> values{};
  };
  class encoder;

  key_table(std::span<const column> key, null_keys nulls, numbered_parts kept,
            const row_mask& skipped);
  /// Sets the fields and their layout, and brings those of the columns within reach whose bounds it
  /// reads or guesses.
  void lay_out(std::span<column> key, null_keys nulls, bool guesses);
  /// Gives false if the layout was `guessed`, and a row does not fit it.
  bool number(std::span<const column> key, numbered_parts kept, const row_mask& skipped,
              bool guessed);
  /// Gives whether all of these words were distinct, and are now in `hashed_` alone.
  bool hash_distinct(std::span<const shared_column> words, std::size_t searches);
  [[nodiscard]] shared_column find_words(std::span<const shared_column> words) const;
  [[nodiscard]] column answer(std::span<const column> given, destination wanted,
                              const std::function<shared_column(shared_column)>& finish) const;

  context device_;
  kept_rows present_;
  std::vector<field> fields_;
  /// Nothing for a lone column of long strings, which need no words.
  std::optional<word_layout> layout_;
  /// One of these two numbers the words, unless they were few and are not searched, or are distinct
  /// and `hashed_`.
  std::optional<direct_table> direct_;
  std::optional<any_dictionary> words_;
  std::size_t size_ = 0;
  shared_column codes_;
  shared_column firsts_;
  mutable std::mutex hashing_;
  mutable std::optional<any_index> hashed_;
};

}  // namespace copse::detail

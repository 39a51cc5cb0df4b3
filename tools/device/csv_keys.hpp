#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <copse/column.hpp>

#include "formats/csv_reader.hpp"
#include "formats/key_encoding.hpp"
#include "parallel/text_list.hpp"

namespace tools {

enum class key_kind {
  /// An empty cell is a null, and so is a word such as NA.
  integer,
  /// An empty cell is a null.
  text,
  /// An empty cell is a text like any other.
  label,
};

/// The key columns of CSV rows.
class csv_keys {
 public:
  /// Of the first `count` key columns. If `right` holds the keys that these are to meet, a text in
  /// another encoding than those is a `copse::file_error`.
  csv_keys(key_kind kind, std::size_t count, const csv_keys* right = nullptr);
  /// The rows of all the parts, which it empties.
  explicit csv_keys(std::vector<csv_keys*> parts);

  /// Adds the reader's current row.
  void read(const csv_reader& rows);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const key_encoding& encoding() const { return encoding_; }
  /// They refer to this object's memory.
  [[nodiscard]] std::vector<copse::column> columns(const copse::context& device) const;
  /// A row's key as texts, or nothing if it has a null.
  [[nodiscard]] std::optional<std::vector<std::string>> at(std::size_t row) const;

 private:
  struct key_column {
    buffer<std::int64_t> numbers;
    text_list texts;
  };

  /// A key of more columns than Copse takes becomes one text.
  [[nodiscard]] bool is_folded() const { return count_ != columns_.size(); }
  [[nodiscard]] bool has_numbers() const { return kind_ == key_kind::integer && !is_folded(); }

  key_kind kind_;
  std::size_t count_;
  const key_encoding* right_encoding_;
  key_encoding encoding_;
  std::vector<key_column> columns_;
  /// The rows with a null in any column.
  std::vector<std::size_t> nulls_;
  std::size_t size_ = 0;
};

}  // namespace tools

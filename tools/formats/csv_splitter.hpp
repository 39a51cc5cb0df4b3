#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "parallel/buffer.hpp"

struct csv_parser;

namespace tools {

/// Whether a cell must be quoted in the output.
bool needs_quotes(std::string_view cell);

/// The cells of one row.
class csv_row {
 public:
  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  /// Empty past the end.
  std::string_view operator[](std::size_t column) const {
    if (column >= size()) {
      return {};
    }
    const std::size_t start = column == 0 ? 0 : ends_[column - 1] + 1;
    return {text_.data() + start, ends_[column] - start};
  }
  /// Whether no cell `needs_quotes`.
  [[nodiscard]] bool is_plain() const { return is_plain_; }
  /// The first `count` cells, which it must have, with commas between them.
  [[nodiscard]] std::string_view joined(std::size_t count) const {
    return {text_.data(), ends_[count - 1]};
  }
  [[nodiscard]] bool is_blank_from(std::size_t column) const;

  void push_back(std::string_view cell);
  void clear();

 private:
  buffer<char> text_;
  buffer<std::size_t> ends_;
  bool is_plain_ = true;
};

/// libcsv, fed a line at a time.
class csv_splitter {
 public:
  enum class state { complete, in_quotes, bad_quote };

  explicit csv_splitter(char separator);

  /// `line` must be followed by its LF, as those of a `line_reader` are.
  state feed(std::string_view line);
  /// Drops what was fed, and makes a row of the line, in which only a pair of quotes round a whole
  /// cell means anything.
  void take_unquoted(std::string_view line);

  [[nodiscard]] const csv_row& row() const { return row_; }
  [[nodiscard]] char separator() const { return separator_; }
  /// Most programs that write tabs or bars quote nothing. R quotes all text, but doubles no inner
  /// quote.
  [[nodiscard]] bool may_lack_quoting() const { return separator_ == '\t' || separator_ == '|'; }

 private:
  struct releaser {
    void operator()(csv_parser* parser) const noexcept;
  };

  bool parse(std::string_view text);

  std::unique_ptr<csv_parser, releaser> parser_;
  char separator_;
  csv_row row_;
  state state_ = state::complete;
};

}  // namespace tools

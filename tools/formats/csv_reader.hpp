#pragma once

#include <cstddef>
#include <string_view>

#include "formats/csv_header.hpp"
#include "formats/csv_splitter.hpp"
#include "input/ascii.hpp"
#include "input/line_reader.hpp"
#include "parallel/block_flow.hpp"

namespace tools {

/// Rules that seldom cut within a quoted cell.
block_rules csv_rules(const csv_header& header);

/// The rows in a block of a CSV file. Rows of empty cells are passed over. A short row is padded,
/// with a warning. Bad quoting, or a row that is too wide, is a `copse::file_error`.
class csv_reader {
 public:
  csv_reader(const csv_header& header, line_reader& lines)
      : header_(header), lines_(lines), splitter_(header.separator) {}

  /// Moves to the next row. Gives false if the block has no further whole one.
  bool next();

  [[nodiscard]] const csv_header& header() const { return header_; }
  [[nodiscard]] const csv_row& row() const { return splitter_.row(); }
  /// The cell of key column `i`, without spaces around it.
  [[nodiscard]] std::string_view key(std::size_t i) const {
    return trimmed(row()[header_.key_columns[i]]);
  }
  /// The line on which the row starts.
  [[nodiscard]] place here() const { return {lines_.here().file, start_.line + 1}; }

 private:
  bool read_further_lines(std::string_view first);
  /// The lines of the row that have been read so far.
  [[nodiscard]] std::string_view row_text() const;
  void check_width();
  [[noreturn]] void fail(std::string_view cause) const;

  const csv_header& header_;
  line_reader& lines_;
  csv_splitter splitter_;
  line_reader::position start_;
};

}  // namespace tools

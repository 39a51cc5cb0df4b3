#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/line_reader.hpp"
#include "formats/text_list.hpp"

namespace tools {

/// The rows of a CSV file, separated by commas, semicolons or tabs. The header is the first row
/// that names all the key columns, in any letter case. Rows of empty cells are passed over.
/// A short row is padded, with a warning. Bad quoting, or a row that is too wide, is a
/// `copse::file_error`.
class csv_reader {
 public:
  csv_reader(const std::string& path, const std::vector<std::string>& key_names);
  ~csv_reader();

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] bool is_key(std::size_t column) const;
  /// The column of each of `key_names`.
  [[nodiscard]] const std::vector<std::size_t>& key_columns() const { return key_columns_; }

  /// Moves to the next row. Gives false at the end of the file.
  bool next();
  [[nodiscard]] std::string_view cell(std::size_t column) const;
  /// The cell under `key_names[i]`, without spaces around it.
  [[nodiscard]] std::string_view key(std::size_t i) const;
  /// The line on which the row starts.
  [[nodiscard]] place here() const { return {lines_.here().file, first_line_}; }

 private:
  class splitter;
  class header_search;

  void find_header(const std::vector<std::string>& key_names);
  bool next_row_names(const std::vector<std::string>& key_names);
  void adopt_header(const std::vector<std::string>& key_names);
  bool read_row();

  line_reader lines_;
  std::unique_ptr<splitter> splitter_;
  std::vector<std::string> header_;
  std::vector<std::size_t> key_columns_;
  std::uint64_t first_line_ = 0;
  bool has_warned_ = false;
};

}  // namespace tools

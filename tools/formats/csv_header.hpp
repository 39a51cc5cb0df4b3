#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "input/text_file.hpp"

namespace tools {

/// What the start of a CSV file says about its rows.
struct csv_header {
  /// The header is the first row that names all the key columns, in any letter case. It and the
  /// lines above it are left out of the file's blocks. Throws `copse::file_error` if there is none.
  csv_header(text_file& file, const std::vector<std::string>& key_names);

  [[nodiscard]] bool is_key(std::size_t column) const {
    return std::ranges::find(key_columns, column) != key_columns.end();
  }

  /// A comma, a semicolon, a tab or a bar.
  char separator = ',';
  /// A column of R's row names has an empty one.
  std::vector<std::string> names;
  /// The number of columns with the unnamed ones at the end, which are dropped.
  std::size_t saved_width = 0;
  /// The column of each of `key_names`.
  std::vector<std::size_t> key_columns;
};

}  // namespace tools

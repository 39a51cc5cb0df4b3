#pragma once

// The CSV that a join writes: all the left file's columns, then the right file's but for its keys.

#include <string>
#include <string_view>

#include "formats/csv_reader.hpp"

namespace tools {

/// Writes rows to stdout. Each is a `left_cells`, then a `right_cells`.
class join_output {
 public:
  /// Starts with the header. A name on both sides gets "_x" on the left and "_y" on the right.
  /// Without `right`, there are only the left columns.
  join_output(const csv_reader& left, const csv_reader* right);

  void write(std::string_view left, std::string_view right);
  /// With the right columns empty.
  void write(std::string_view left) { write(left, empty_cells_); }
  void flush();

 private:
  std::string empty_cells_;
  std::string pending_;
};

/// The reader's current row, as its part of an output row.
std::string left_cells(const csv_reader& left);
std::string right_cells(const csv_reader& right);
/// The left part for a right row without a partner, which has only the keys.
std::string keys_as_left_cells(const csv_reader& left, const csv_reader& right);

}  // namespace tools

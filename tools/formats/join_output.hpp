#pragma once

// The CSV that a join writes: all the left file's columns, then the right file's but for its keys.

#include <string>

#include "formats/csv_reader.hpp"
#include "parallel/text_list.hpp"

namespace tools {

/// The first line. A name on both sides gets "_x" on the left and "_y" on the right. Without
/// `right`, there are only the left columns.
std::string joined_header(const csv_header& left, const csv_header* right);

/// These add the reader's current row to `parts`, as its part of an output row.
void add_left_cells(const csv_reader& left, text_list& parts);
void add_right_cells(const csv_reader& right, text_list& parts);
/// The left part for a right row without a partner, which has only the keys.
void add_keys_as_left_cells(const csv_header& left, const csv_reader& right, text_list& parts);

/// The right part for a left row without a partner.
std::string empty_right_cells(const csv_header& right);

}  // namespace tools

#include "formats/join_output.hpp"

#include <csv.h>

#include <algorithm>
#include <cstddef>
#include <unordered_set>
#include <vector>

namespace tools {

namespace {

void append_cell(buffer<char>& text, std::string_view cell) {
  if (needs_quotes(cell)) {
    const std::size_t size = csv_write(nullptr, 0, cell.data(), cell.size());
    csv_write(text.extend(size), size, cell.data(), cell.size());
  } else {
    text.append(cell);
  }
}

/// Adds a row of `width` cells, which `cell_in(column)` gives.
template <class Cell>
void add_row(std::size_t width, text_list& parts, Cell cell_in) {
  for (std::size_t column = 0; column < width; ++column) {
    if (column != 0) {
      parts.characters.push_back(',');
    }
    append_cell(parts.characters, cell_in(column));
  }
  parts.end_text();
}

}  // namespace

std::string joined_header(const csv_header& left, const csv_header* right) {
  std::vector<std::string> names = left.names;
  std::unordered_set<std::string> on_right;
  for (std::size_t column = 0; right != nullptr && column < right->names.size(); ++column) {
    if (!right->is_key(column)) {
      on_right.insert(names.emplace_back(right->names[column]));
    }
  }
  const std::unordered_set<std::string> on_left(left.names.begin(), left.names.end());
  text_list header;
  add_row(names.size(), header, [&](std::size_t column) -> std::string_view {
    std::string& name = names[column];
    if (on_left.contains(name) && on_right.contains(name)) {
      do {
        name += column < left.names.size() ? "_x" : "_y";
      } while (on_left.contains(name) || on_right.contains(name));
    }
    return name;
  });
  return std::string(header[0]) + '\n';
}

void add_left_cells(const csv_reader& left, text_list& parts) {
  const csv_row& row = left.row();
  const std::size_t width = left.header().names.size();
  if (row.is_plain() && row.size() >= width) {
    parts.push_back(row.joined(width));
  } else {
    add_row(width, parts, [&](std::size_t column) { return row[column]; });
  }
}

void add_keys_as_left_cells(const csv_header& left, const csv_reader& right, text_list& parts) {
  add_row(left.names.size(), parts, [&](std::size_t column) {
    const auto key = std::ranges::find(left.key_columns, column);
    return key == left.key_columns.end()
               ? std::string_view()
               : right.key(static_cast<std::size_t>(key - left.key_columns.begin()));
  });
}

void add_right_cells(const csv_reader& right, text_list& parts) {
  for (std::size_t column = 0; column < right.header().names.size(); ++column) {
    if (!right.header().is_key(column)) {
      parts.characters.push_back(',');
      append_cell(parts.characters, right.row()[column]);
    }
  }
  parts.end_text();
}

std::string empty_right_cells(const csv_header& right) {
  std::string commas(right.names.size() - right.key_columns.size(), ',');
  return commas;
}

}  // namespace tools

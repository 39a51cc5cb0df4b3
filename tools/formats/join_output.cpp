#include "formats/join_output.hpp"

#include <csv.h>

#include <algorithm>
#include <cstddef>
#include <unordered_set>
#include <vector>

#include "formats/ascii.hpp"
#include "reporting/console.hpp"

namespace tools {

namespace {

void append_cell(std::string& row, std::string_view cell) {
  // Semicolons and tabs too, so that no reader can take them for the separator.
  const auto special = [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == ';' || c == '\t';
  };
  if (trimmed(cell).size() == cell.size() && std::none_of(cell.begin(), cell.end(), special)) {
    row += cell;
    return;
  }
  const std::size_t start = row.size();
  row.resize(start + csv_write(nullptr, 0, cell.data(), cell.size()));
  csv_write(&row[start], row.size() - start, cell.data(), cell.size());
}

}  // namespace

join_output::join_output(const csv_reader& left, const csv_reader* right) {
  std::vector<std::string> right_names;
  for (std::size_t column = 0; right != nullptr && column < right->header().size(); ++column) {
    if (!right->is_key(column)) {
      right_names.push_back(right->header()[column]);
    }
  }
  empty_cells_.assign(right_names.size(), ',');

  const std::unordered_set<std::string> on_left(left.header().begin(), left.header().end());
  const std::unordered_set<std::string> on_right(right_names.begin(), right_names.end());
  const auto append_names = [&](const std::vector<std::string>& names, const char* suffix) {
    for (std::string name : names) {
      if (on_left.contains(name) && on_right.contains(name)) {
        do {
          name += suffix;
        } while (on_left.contains(name) || on_right.contains(name));
      }
      append_cell(pending_, name);
      pending_ += ',';
    }
  };
  append_names(left.header(), "_x");
  append_names(right_names, "_y");
  pending_.back() = '\n';
}

void join_output::write(std::string_view left, std::string_view right) {
  pending_.append(left).append(right) += '\n';
  if (pending_.size() >= std::size_t{1} << 20U) {
    flush();
  }
}

void join_output::flush() { write_output(pending_); }

std::string left_cells(const csv_reader& left) {
  std::string row;
  for (std::size_t column = 0; column < left.header().size(); ++column) {
    append_cell(row, left.cell(column));
    row += ',';
  }
  row.pop_back();
  return row;
}

std::string keys_as_left_cells(const csv_reader& left, const csv_reader& right) {
  std::string row;
  for (std::size_t column = 0; column < left.header().size(); ++column) {
    const auto key = std::ranges::find(left.key_columns(), column);
    if (key != left.key_columns().end()) {
      append_cell(row, right.key(static_cast<std::size_t>(key - left.key_columns().begin())));
    }
    row += ',';
  }
  row.pop_back();
  return row;
}

std::string right_cells(const csv_reader& right) {
  std::string row;
  for (std::size_t column = 0; column < right.header().size(); ++column) {
    if (!right.is_key(column)) {
      row += ',';
      append_cell(row, right.cell(column));
    }
  }
  return row;
}

}  // namespace tools

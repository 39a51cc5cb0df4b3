#include "input/line_reader.hpp"

#include <fmt/core.h>

#include "input/ascii.hpp"

namespace tools {

namespace {

/// Such as #N/A, #DIV/0! or #NAME?. Taken for a comment, it would shift every later row.
bool is_spreadsheet_error(std::string_view line) {
  if (!line.starts_with('#')) {
    return false;
  }
  const std::string_view cell = line.substr(0, line.find_first_of(" \t,;"));
  return cell == "#N/A" || (cell.size() > 2 && (cell.ends_with('!') || cell.ends_with('?')) &&
                            to_upper(cell) == cell);
}

}  // namespace

bool line_reader::next_value(std::string_view& line) {
  while (next(line)) {
    while (!line.empty() && (is_space(line.back()) || is_separator(line.back()))) {
      line.remove_suffix(1);
    }
    line = trimmed(line);
    if (is_spreadsheet_error(line)) {
      here().reject(line, "is a spreadsheet's error, where a value is expected");
    }
    if (!line.empty() && line.front() != '#') {
      line = unquoted(line);
      return true;
    }
  }
  return false;
}

void line_reader::warn(std::string_view kind, const place& where, std::string_view text) {
  warnings_.emplace(kind, fmt::format("warning: {}:{}: {}", where.file, where.line, text));
}

void line_reader::refuse_long_line() const {
  here().fail(fmt::format("the line is longer than the limit of {} bytes", limit_));
}

}  // namespace tools

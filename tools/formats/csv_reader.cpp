#include "formats/csv_reader.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace tools {

namespace {

using split_state = csv_splitter::state;

constexpr std::string_view stray_quote =
    "the row has a stray or unclosed quote; put a cell that holds a quote in quotes, and double "
    "the inner one";

/// Goes back over the lines at the end that seem to lie within a quoted cell.
std::size_t likely_row_start(std::string_view text, char separator) {
  // Few cells are longer.
  constexpr std::size_t most_bytes = std::size_t{1} << 15U;
  const std::size_t last = after_last_line(text);
  const std::size_t first = last - std::min(last, most_bytes);
  const auto is_edge = [&](char c) { return c == separator || c == '\n'; };
  for (std::string_view rest = text.substr(first, last - first); !rest.empty();) {
    // The last run of quotes that is not only doubled ones. It runs from `start` up to `end`.
    std::size_t start = rest.size();
    std::size_t end = start;
    while (start != 0 && (end - start) % 2 == 0) {
      end = rest.rfind('"', start - 1) + 1;
      start = end == 0 ? 0 : rest.find_last_not_of('"', end - 1) + 1;
    }
    const bool opens = start != 0 && (rest[start - 1] == separator || !is_edge(rest[end]));
    if (!opens) {
      return first + rest.size();
    }
    rest = rest.substr(0, after_last_line(rest.substr(0, start)));
  }
  return last;
}

/// The number of cells if quotes are only text.
std::size_t count_cells(std::string_view text, const csv_header& header) {
  return static_cast<std::size_t>(std::ranges::count(text, header.separator)) + 1;
}

/// Whether the line has the header's cells if quotes are only text. Empty ones may follow.
bool has_all_cells(std::string_view line, const csv_header& header) {
  const std::array fillers{header.separator, ' ', '\t'};
  const std::string_view filled =
      line.substr(0, line.find_last_not_of(std::string_view(fillers.data(), fillers.size())) + 1);
  return count_cells(line, header) >= header.names.size() &&
         count_cells(filled, header) <= header.saved_width;
}

/// Whether the quotes of a line have joined cells that the row needs.
bool has_joined_cells(const csv_row& row, std::string_view line, const csv_header& header) {
  if (row.size() < header.names.size()) {
    return has_all_cells(line, header);
  }
  // If the header ends in unnamed columns, the joined cells move an empty one into a named column.
  return row.size() < header.saved_width && count_cells(line, header) == header.saved_width &&
         row.is_blank_from(header.names.size() - 1);
}

}  // namespace

block_rules csv_rules(const csv_header& header) {
  return {
      .cut = [&header](std::string_view text) { return likely_row_start(text, header.separator); }};
}

bool csv_reader::next() {
  for (std::string_view line; start_ = lines_.mark(), lines_.next(line);) {
    const split_state state = splitter_.feed(line);
    if (state == split_state::bad_quote) {
      fail(stray_quote);
    }
    if (state == split_state::in_quotes && !read_further_lines(line)) {
      lines_.rewind(start_);
      return false;
    }
    if (state == split_state::complete && splitter_.may_lack_quoting() &&
        has_joined_cells(row(), line, header_)) {
      splitter_.take_unquoted(line);
      lines_.warn(
          "split cell", here(),
          "the row has all its cells only if its quotes are text, so they are read as text");
    }
    if (!row().is_blank_from(0)) {
      if (row().size() != header_.names.size()) {
        check_width();
      }
      return true;
    }
  }
  return false;
}

/// Gives false if the block ends first. Where files often lack quoting, lines that each have all
/// the cells are rows, and the quote is text. The first of them may be a short row.
bool csv_reader::read_further_lines(std::string_view first) {
  // No quoted cell has so many lines that look like rows.
  constexpr std::size_t enough_rows = 100;
  const line_reader::position after_first = lines_.mark();
  const bool may_lack_quoting = splitter_.may_lack_quoting();
  const bool first_is_row = may_lack_quoting && has_all_cells(first, header_);
  bool all_are_rows =
      first_is_row || (may_lack_quoting && count_cells(first, header_) < header_.names.size());
  std::size_t rows = 0;
  split_state state = split_state::in_quotes;
  const auto is_too_long = [&] { return row_text().size() > longest_line + 1; };
  while (state == split_state::in_quotes && !is_too_long() &&
         !(all_are_rows && rows == enough_rows)) {
    std::string_view line;
    if (!lines_.next(line)) {
      if (!lines_.ends_file()) {
        return false;
      }
      break;
    }
    if (may_lack_quoting && !trimmed(line).empty()) {
      const bool is_row = has_all_cells(line, header_);
      all_are_rows = all_are_rows && is_row;
      rows += is_row ? 1U : 0U;
    }
    state = splitter_.feed(line);
  }

  const bool is_valid = state == split_state::complete && row().is_blank_from(header_.names.size());
  // Quotes that hold no separator hide no row, though a cell of several lines in the first or the
  // last column leaves a line with all the cells.
  const bool hides_nothing = is_valid && count_cells(row_text(), header_) == row().size();
  if ((all_are_rows && (first_is_row || (rows != 0 && !hides_nothing))) ||
      (rows != 0 && state != split_state::complete)) {
    if (is_valid) {
      lines_.warn("split lines", here(),
                  fmt::format("a quoted cell could run to line {}, but its lines look like rows "
                              "and are read as rows; if it is one cell, save the file with commas",
                              lines_.here().line));
    }
    lines_.rewind(after_first);
    splitter_.take_unquoted(first);
  } else if (is_too_long()) {
    fail(fmt::format("the row is longer than the limit of {} bytes; is a quote left open?",
                     longest_line));
  } else if (state != split_state::complete) {
    fail(state == split_state::bad_quote ? stray_quote
                                         : "a quote opens in this row and never closes");
  } else if ((first_is_row || rows != 0) && !hides_nothing) {
    lines_.warn("quote", here(),
                fmt::format("a quoted cell runs to line {}, but some of its lines look like rows; "
                            "if they are, give each of them all its cells",
                            lines_.here().line));
  }
  return true;
}

std::string_view csv_reader::row_text() const {
  return start_.rest.substr(0, start_.rest.size() - lines_.bytes_left());
}

void csv_reader::check_width() {
  const std::size_t width = header_.names.size();
  const auto widths = [&] {
    return fmt::format("the header names {} columns, but the row that starts {} has {}", width,
                       excerpt(row()[0]), row().size());
  };
  if (!row().is_blank_from(width)) {
    fail(widths());
  }
  if (row().size() < width && !lines_.warnings().contains("short")) {
    lines_.warn("short", here(), widths() + "; short rows get empty cells");
  }
}

void csv_reader::fail(std::string_view cause) const {
  here().fail(row_text().find("\\\"") == std::string_view::npos
                  ? cause
                  : "the row has a quote that is escaped with a backslash, as \\\"; CSV doubles it "
                    "instead, as \"\"");
}

}  // namespace tools

#include "formats/csv_reader.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tools {

namespace {

using split_state = csv_splitter::state;

constexpr std::string_view stray_quote =
    "the row has a stray or unclosed quote; put a cell that holds a quote in quotes, and double "
    "the "
    "inner one";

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
/// the cells are rows, and the quote is text.
bool csv_reader::read_further_lines(std::string_view first) {
  // No quoted cell has so many lines that look like rows.
  constexpr std::size_t enough_rows = 100;
  const line_reader::position after_first = lines_.mark();
  const bool may_be_row = splitter_.may_lack_quoting() && has_all_cells(first);
  bool all_are_rows = may_be_row;
  std::size_t rows = 0;
  split_state state = split_state::in_quotes;
  const auto is_too_long = [&] {
    return start_.rest.size() - lines_.bytes_left() > longest_line + 1;
  };
  while (state == split_state::in_quotes && !is_too_long() &&
         !(all_are_rows && rows == enough_rows)) {
    std::string_view line;
    if (!lines_.next(line)) {
      if (!lines_.ends_file()) {
        return false;
      }
      break;
    }
    if (may_be_row && !trimmed(line).empty()) {
      all_are_rows = all_are_rows && has_all_cells(line);
      rows += has_all_cells(line) ? 1U : 0U;
    }
    state = splitter_.feed(line);
  }

  if (all_are_rows || (rows != 0 && state != split_state::complete)) {
    lines_.rewind(after_first);
    splitter_.take_unquoted(first);
  } else if (is_too_long()) {
    fail(fmt::format("the row is longer than the limit of {} bytes; is a quote left open?",
                     longest_line));
  } else if (state != split_state::complete) {
    fail(state == split_state::bad_quote ? stray_quote
                                         : "a quote opens in this row and never closes");
  } else if (rows != 0) {
    lines_.warn("quote", here(),
                fmt::format("a quoted cell runs to line {}, but some of its lines look like rows; "
                            "if they are, give "
                            "each of them all its cells",
                            lines_.here().line));
  }
  return true;
}

bool csv_reader::has_all_cells(std::string_view line) const {
  const auto cells = static_cast<std::size_t>(std::ranges::count(line, header_.separator)) + 1;
  return cells >= header_.names.size() && cells <= header_.saved_width;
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
  const std::string_view text = start_.rest.substr(0, start_.rest.size() - lines_.bytes_left());
  here().fail(text.find("\\\"") == std::string_view::npos
                  ? cause
                  : "the row has a quote that is escaped with a backslash, as \\\"; CSV doubles it "
                    "instead, as \"\"");
}

}  // namespace tools

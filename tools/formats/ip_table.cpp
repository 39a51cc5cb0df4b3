#include "formats/ip_table.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "formats/ip_columns.hpp"
#include "input/ascii.hpp"
#include "input/text_file.hpp"

namespace tools {

namespace {

struct table_line {
  bool v4;
  ipv6 first;
  ipv6 last;
  std::string country;
  std::uint64_t number;
};

bool has_colon(std::string_view text) { return text.find(':') != std::string_view::npos; }

bool is_heading(const table_cells& cells) {
  return std::ranges::all_of(std::array{cell_in(cells, 0), cell_in(cells, 1)},
                             [](std::string_view cell) {
                               return cell.empty() || (is_letter(cell.front()) && !has_colon(cell));
                             });
}

struct table_text {
  std::string header;
  text_list rows;
  std::vector<std::uint64_t> numbers;
};

/// Whether the line ends within a cell that starts with a quote.
bool leaves_quote_open(std::string_view line) {
  return std::ranges::count(line, '"') % 2 != 0 && cells_of(line).back().starts_with('"');
}

/// The row with the further lines of its quoted cell. If any of them looks like a row, or only
/// comments follow, the quote is a stray one, and the row stays as it is.
std::string with_further_lines(std::string_view first, line_reader& lines) {
  const place start = lines.here();
  const line_reader::position after_first = lines.mark();
  // With what `next_value` has trimmed from its end.
  std::string row(first.data(), after_first.rest.data());
  bool is_open = true;
  bool has_text = false;
  for (std::string_view line; is_open && row.size() <= longest_line && lines.next(line);) {
    if (looks_like_row(line)) {
      lines.rewind(after_first);
      return std::string(first);
    }
    has_text = has_text || !(trimmed(line).empty() || trimmed(line).starts_with('#'));
    row.append(line) += '\n';
    is_open = std::ranges::count(line, '"') % 2 == 0;
  }
  if (is_open && has_text) {
    start.fail("a quote opens in this row and never closes");
  }
  if (is_open) {
    return std::string(first);
  }
  row.pop_back();
  return row;
}

table_text read_rows(line_reader& lines) {
  table_text text;
  bool past_header = false;
  for (std::string_view line; lines.next_value(line);) {
    const std::uint64_t number = lines.here().line;
    std::string long_row;
    if (leaves_quote_open(line)) {
      line = long_row = with_further_lines(line, lines);
    }
    const table_cells cells = cells_of(line);
    if (std::ranges::all_of(cells, &std::string_view::empty)) {
      continue;
    }
    if (!past_header && is_heading(cells)) {
      text.header = line;
      past_header = names_addresses(cells) && cells.size() > 1;
      continue;
    }
    past_header = true;
    text.rows.push_back(line);
    text.numbers.push_back(number);
  }
  return text;
}

std::pair<ipv6, ipv6> parse_bounds(std::string_view first_text, std::string_view last_text,
                                   const place& where) {
  ipv6 first = parse_address(first_text, where);
  const ipv6 last = parse_address(last_text, where);
  if (has_colon(first_text) != has_colon(last_text)) {
    where.fail("one bound is IPv4 and the other IPv6");
  }
  // A small number that starts a range of IPv6 is no IPv4 address.
  if (decimal_ipv6(last_text) && !decimal_ipv6(first_text) &&
      std::ranges::all_of(first_text, is_digit)) {
    first = {0, to_ipv4(first)};
  }
  if (last < first) {
    where.fail(fmt::format("the range is reversed: {} is above {}", first_text, last_text));
  }
  return {first, last};
}

void parse_range(std::string_view line, const ip_columns& columns, const place& where,
                 std::vector<table_line>& ranges) {
  const table_cells cells = cells_of(line);
  const std::string_view country = cell_in(cells, columns.country_in(cells));
  const bool block = columns.has_block(cells);
  const std::string_view last_text = block ? "" : cell_in(cells, columns.last.value_or(1));
  if (country.empty() || (!block && last_text.empty())) {
    where.reject(line, "is not a range: first,last,country or block,country");
  }
  const auto [first, last] = block ? parse_block(cell_in(cells, columns.first), where)
                                   : parse_bounds(cell_in(cells, columns.first), last_text, where);
  if (!is_country_code(country)) {
    where.reject(
        country,
        "is not a country code of two or three letters; --country-column chooses another column");
  }
  const bool v4 = is_ipv4(first) && is_ipv4(last);
  ranges.push_back({v4, first, last, to_upper(country), where.line});
  // A table in decimal has IPv4 among its numbers.
  if (!v4 && decimal_ipv6(last_text) && first <= last_ipv4 && last >= first_ipv4) {
    ranges.push_back({true, std::max(first, first_ipv4), std::min(last, last_ipv4),
                      to_upper(country), where.line});
  }
}

/// Of one family, in their order. `narrow` gives its form of an address.
template <class Narrow>
auto nested_ranges(std::span<const table_line> ranges, std::string_view file, Narrow narrow) {
  ip_ranges<decltype(narrow(ipv6{}))> nested;
  for (const table_line& range : ranges) {
    auto parent = static_cast<copse::row>(nested.parents.size() - 1);
    while (parent != copse::npos && ranges[parent].last < range.first) {
      parent = nested.parents[parent];
    }
    if (parent != copse::npos) {
      const table_line& outer = ranges[parent];
      const bool same = outer.first == range.first && outer.last == range.last;
      if (outer.last < range.last || (same && outer.country != range.country)) {
        const auto [earlier, later] = std::minmax(outer.number, range.number);
        place{file, later}.fail(fmt::format(
            "the range overlaps the one on line {}, and neither lies within the other", earlier));
      }
    }
    nested.firsts.push_back(narrow(range.first));
    nested.lasts.push_back(narrow(range.last));
    nested.countries.push_back(range.country);
    nested.parents.push_back(parent);
  }
  return nested;
}

}  // namespace

ip_table read_ip_table(const std::string& path, const std::string& country_column) {
  text_file input(path);
  line_reader lines = input.head(std::numeric_limits<std::size_t>::max());
  const table_text text = read_rows(lines);
  const std::string_view file = lines.here().file;
  if (text.rows.empty()) {
    throw copse::file_error(fmt::format("{}: there are no lines of first,last,country", file));
  }
  const ip_columns columns = choose_columns(file, text.header, text.rows, country_column);
  std::vector<table_line> ranges;
  for (std::size_t row = 0; row < text.rows.size(); ++row) {
    parse_range(text.rows[row], columns, {file, text.numbers[row]}, ranges);
  }
  std::ranges::sort(ranges, [](const table_line& a, const table_line& b) {
    return std::tie(a.v4, a.first, b.last) < std::tie(b.v4, b.first, a.last);
  });
  const auto v4 = std::ranges::find(ranges, true, &table_line::v4);
  return {nested_ranges({v4, ranges.end()}, file, to_ipv4),
          nested_ranges({ranges.begin(), v4}, file, [](ipv6 address) { return address; })};
}

}  // namespace tools

#include "formats/ip_table.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "formats/ascii.hpp"
#include "formats/line_reader.hpp"

namespace tools {

namespace {

struct table_line {
  bool v4;
  ipv6 first;
  ipv6 last;
  std::string country;
  std::uint64_t number;
};

using table_cells = std::array<std::string_view, 3>;

// No address or country code holds a separator or a quote, so this needs no CSV parser.
table_cells first_cells(std::string_view line) {
  const char separator = line.find(';') < line.find(',')            ? ';'
                         : line.find(',') != std::string_view::npos ? ','
                                                                    : '\t';
  table_cells cells;
  for (std::string_view& cell : cells) {
    const std::size_t length = std::min(line.find(separator), line.size());
    cell = unquoted(line.substr(0, length));
    line.remove_prefix(std::min(length + 1, line.size()));
  }
  return cells;
}

bool has_colon(std::string_view text) { return text.find(':') != std::string_view::npos; }

bool is_heading(const table_cells& cells) {
  return std::all_of(cells.begin(), cells.begin() + 2, [](std::string_view cell) {
    return cell.empty() || (is_letter(cell.front()) && !has_colon(cell));
  });
}

bool is_country_code(std::string_view text) {
  return text == "??" || text == "-" ||
         ((text.size() == 2 || text.size() == 3) &&
          std::all_of(text.begin(), text.end(),
                      [](char c) { return is_letter(c) || is_digit(c); }));
}

table_line parse_range(const table_cells& cells, const place& where) {
  const ipv6 first = parse_address(cells[0], where);
  const ipv6 last = parse_address(cells[1], where);
  if (has_colon(cells[0]) != has_colon(cells[1])) {
    where.fail("one bound is IPv4 and the other IPv6");
  }
  if (last < first) {
    where.fail(fmt::format("the range is reversed: {} is above {}", cells[0], cells[1]));
  }
  if (!is_country_code(cells[2])) {
    where.reject(cells[2], "is not a country code of two or three letters");
  }
  return {is_ipv4(first) && is_ipv4(last), first, last, to_upper(cells[2]), where.line};
}

std::vector<table_line> parse_ranges(line_reader& lines) {
  std::vector<table_line> ranges;
  for (std::string_view line; lines.next_value(line);) {
    const table_cells cells = first_cells(line);
    if (cells == table_cells{} || (ranges.empty() && is_heading(cells))) {
      continue;
    }
    if (cells[1].empty() || cells[2].empty()) {
      lines.here().reject(line, "is not a range: first,last,country");
    }
    ranges.push_back(parse_range(cells, lines.here()));
  }
  return ranges;
}

template <class Address>
void append_range(ip_ranges<Address>& ranges, Address first, Address last, std::string country) {
  ranges.firsts.push_back(first);
  ranges.lasts.push_back(last);
  ranges.countries.push_back(std::move(country));
}

}  // namespace

ip_table read_ip_table(const std::string& path) {
  line_reader lines(path);
  std::vector<table_line> ranges = parse_ranges(lines);
  if (ranges.empty()) {
    throw copse::file_error(
        fmt::format("{}: there are no lines of first,last,country", lines.here().file));
  }
  std::sort(ranges.begin(), ranges.end(), [](const table_line& a, const table_line& b) {
    return std::tie(a.v4, a.first) < std::tie(b.v4, b.first);
  });

  ip_table table;
  const table_line* previous = nullptr;
  for (table_line& range : ranges) {
    if (previous != nullptr && previous->v4 == range.v4 && range.first <= previous->last) {
      const auto [earlier, later] = std::minmax(previous->number, range.number);
      place{lines.here().file, later}.fail(
          fmt::format("the range overlaps the one on line {}", earlier));
    }
    if (range.v4) {
      append_range(table.v4, to_ipv4(range.first), to_ipv4(range.last), std::move(range.country));
    } else {
      append_range(table.v6, range.first, range.last, std::move(range.country));
    }
    previous = &range;
  }
  return table;
}

}  // namespace tools

#include "formats/ip_columns.hpp"

#include <algorithm>
#include <array>
#include <regex>
#include <set>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "input/ascii.hpp"
#include "input/place.hpp"
#include "reporting/console.hpp"

namespace tools {

namespace {

/// The columns whose names, in capitals and with only their letters and digits, are of this form.
std::vector<std::size_t> columns_like(const table_cells& header, const char* form) {
  const std::regex pattern(form);
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::string name = to_upper(header[column].substr(0, 64));
    std::erase_if(name, [](char c) { return !is_letter(c) && !is_digit(c); });
    if (std::regex_match(name, pattern)) {
      found.push_back(column);
    }
  }
  return found;
}

ip_columns address_columns(const table_cells& header) {
  const auto firsts =
      columns_like(header, "(IP)?(RANGE)?(FIRST|START|FROM|BEGIN|LOW)(IP)?(ADDRESS)?(NUM|INT)?");
  const auto lasts =
      columns_like(header, "(IP)?(RANGE)?(LAST|END|TO|HIGH)(IP)?(ADDRESS)?(NUM|INT)?");
  const auto blocks = columns_like(header, "(IP)?(NETWORK|CIDR|PREFIX|SUBNET|BLOCK)");
  if (!firsts.empty() && !lasts.empty()) {
    return {.first = firsts[0], .last = lasts[0], .named = true};
  }
  return blocks.empty() ? ip_columns{} : ip_columns{.first = blocks[0], .named = true};
}

bool is_continent_code(std::string_view text) {
  constexpr std::array codes{"AF", "AN", "AS", "EU", "NA", "OC", "SA", "ZZ", "-"};
  return std::ranges::count(codes, to_upper(text)) != 0;
}

bool could_be_address(std::string_view text) {
  return text.find_first_not_of("0123456789abcdefABCDEF.:/+") == std::string_view::npos &&
         text.find_first_of("0123456789:") != std::string_view::npos;
}

/// Most rows decide, so that a fault in one is reported, and does not change the column.
bool holds_codes(const text_list& rows, std::size_t column) {
  std::size_t codes = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    codes += is_country_code(cell_in(cells_of(rows[row]), column)) ? 1U : 0U;
  }
  return 2 * codes > rows.size();
}

/// Moves on by a column if that holds countries, and the present one continents.
void skip_unnamed_continents(std::string_view file, const text_list& rows, ip_columns& columns) {
  std::set<std::string> continents;
  bool all_codes = true;
  bool any_country = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const table_cells cells = cells_of(rows[row]);
    const std::size_t usual = columns.country_in(cells);
    if (!is_continent_code(cell_in(cells, usual))) {
      return;
    }
    continents.insert(to_upper(cell_in(cells, usual)));
    // A table of Saudi Arabia, SA, may go on with the numbers of its regions.
    const std::string_view next = cell_in(cells, usual + 1);
    const bool country = next.size() == 2 && std::ranges::all_of(next, is_letter);
    all_codes = all_codes && (country || next == "-" || next == "??");
    any_country = any_country || country;
  }
  const std::size_t number = columns.country_in(cells_of(rows[0])) + 1;
  if (all_codes && any_country) {
    ++columns.skipped;
    write_note(
        fmt::format("{}: column {} holds continents, so the country is column {}; --country-column "
                    "chooses another",
                    file, number, number + 1));
  } else if (continents.contains("EU") && continents.size() > 1) {
    write_note(fmt::format(
        "warning: {}: column {} seems to hold continents; --country-column chooses another", file,
        number));
  }
}

std::size_t chosen_column(std::string_view file, const table_cells& header,
                          const std::string& chosen) {
  const auto named = std::ranges::find(header, to_upper(chosen),
                                       [](std::string_view name) { return to_upper(name); });
  if (named != header.end()) {
    return static_cast<std::size_t>(named - header.begin());
  }
  if (chosen.size() > 4 || !std::ranges::all_of(chosen, is_digit) || std::stoul(chosen) == 0) {
    throw copse::file_error(
        fmt::format("{}: no header names the column {}; give its name, or its number from 1", file,
                    excerpt(chosen)));
  }
  return std::stoul(chosen) - 1;
}

}  // namespace

table_cells cells_of(std::string_view line) {
  table_cells cells;
  cells.reserve(4);
  char separator = 0;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    quoted = quoted != (line[at] == '"');
    if (!quoted && separator == 0 && is_separator(line[at])) {
      // A tab before another separator is only space.
      const std::string_view rest = trimmed(line.substr(at));
      separator = !rest.empty() && is_separator(rest[0]) ? rest[0] : line[at];
    }
    if (!quoted && separator != 0 && line[at] == separator) {
      cells.push_back(unquoted(line.substr(start, at - start)));
      start = at + 1;
    }
  }
  cells.push_back(unquoted(line.substr(start)));
  return cells;
}

bool is_country_code(std::string_view text) {
  return text == "??" || text == "-" ||
         ((text.size() == 2 || text.size() == 3) &&
          std::ranges::all_of(text, [](char c) { return is_letter(c) || is_digit(c); }));
}

bool looks_like_row(std::string_view line) {
  const table_cells cells = cells_of(line);
  return cells.size() > 1 && std::ranges::any_of(cells, could_be_address) &&
         std::ranges::any_of(cells, [&](std::string_view cell) {
           return is_country_code(cell) && !could_be_address(cell);
         });
}

bool names_addresses(const table_cells& header) { return address_columns(header).named; }

ip_columns choose_columns(std::string_view file, std::string_view header, const text_list& rows,
                          const std::string& chosen) {
  const table_cells names = cells_of(header);
  const table_cells first_row = cells_of(rows[0]);
  ip_columns columns = address_columns(names);
  // After first,last,country, a "network" may be a provider's name, and "from" a date.
  if (columns.first > 2 && !could_be_address(cell_in(first_row, columns.first))) {
    columns = {};
  }
  if (!chosen.empty()) {
    columns.country = chosen_column(file, names, chosen);
    return columns;
  }
  for (const std::size_t column :
       columns_like(names, "COUNTRY(ISO)?(CODE)?(ALPHA)?2?|CC|ISO(CODE)?2?")) {
    if (holds_codes(rows, column)) {
      columns.country = column;
      return columns;
    }
  }
  for (const std::size_t column : columns_like(names, "CONTINENT.*")) {
    columns.skipped += column == columns.country_in(first_row) ? 1U : 0U;
  }
  if (columns.skipped == 0) {
    skip_unnamed_continents(file, rows, columns);
  }
  return columns;
}

}  // namespace tools

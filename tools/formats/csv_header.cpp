#include "formats/csv_header.hpp"

#include <array>
#include <cstdint>
#include <set>
#include <string_view>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "formats/csv_splitter.hpp"
#include "input/ascii.hpp"
#include "reporting/console.hpp"

namespace tools {

namespace {

// Room for any title, yet a misspelt name is refused without reading a large file.
constexpr std::uint64_t last_header_line = 100;
// So many lines after the header tell whether the rows have names.
constexpr std::uint64_t sampled_lines = 100;

/// The columns of exactly this name or, failing that, of this name in another letter case.
std::vector<std::size_t> columns_named(const csv_row& cells, std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string_view cell = trimmed(cells[column]);
    if (cell.size() == name.size() && to_upper(cell) == to_upper(name)) {
      (cell == name ? exact : loose).push_back(column);
    }
  }
  return exact.empty() ? loose : exact;
}

/// Tries every separator on the lines, until a row names all the keys.
class header_search {
 public:
  explicit header_search(const std::vector<std::string>& key_names) : key_names_(key_names) {}

  /// The splitter that finds most cells in such a row, or null.
  csv_splitter* feed(std::string_view line) {
    csv_splitter* best = nullptr;
    continues = false;
    for (csv_splitter& candidate : candidates_) {
      const csv_splitter::state state = candidate.feed(line);
      continues = continues || state == csv_splitter::state::in_quotes;
      const csv_row& cells = candidate.row();
      const auto named = [&](const auto& name) { return !columns_named(cells, name).empty(); };
      if (state == csv_splitter::state::complete && std::ranges::all_of(key_names_, named) &&
          (best == nullptr || cells.size() > best->row().size())) {
        best = &candidate;
      }
    }
    return best;
  }

  /// Whether the last line ended within quotes.
  bool continues = false;

 private:
  const std::vector<std::string>& key_names_;
  std::array<csv_splitter, 4> candidates_{csv_splitter(','), csv_splitter(';'), csv_splitter('\t'),
                                          csv_splitter('|')};
};

/// Whether one of the next comments, or the first row after them, names the keys.
bool header_follows(line_reader lines, const std::vector<std::string>& key_names) {
  for (std::string_view line; lines.here().line < last_header_line && lines.next(line);) {
    if (header_search(key_names).feed(line) != nullptr) {
      return true;
    }
    const auto is_filler = [](char c) { return is_space(c) || is_separator(c); };
    if (!trimmed(line).starts_with('#') && !std::ranges::all_of(line, is_filler)) {
      break;
    }
  }
  return false;
}

/// Gives the splitter that holds the header, and leaves `lines` after it.
csv_splitter find_header(line_reader& lines, const std::vector<std::string>& key_names) {
  header_search search(key_names);
  std::string first_text;
  std::uint64_t titles = 0;
  for (std::string_view line; lines.here().line < last_header_line && lines.next(line);) {
    csv_splitter* const best = search.feed(line);
    const bool blank = trimmed(line).empty();
    first_text = first_text.empty() && !blank ? excerpt(line) : first_text;
    // A comment may list the columns above the header.
    if (best != nullptr && !(trimmed(line).starts_with('#') && header_follows(lines, key_names))) {
      if (titles != 0) {
        write_note(fmt::format("{}: the header is line {}; the text above it is ignored",
                               lines.here().file, lines.here().line));
      }
      return std::move(*best);
    }
    titles += blank || search.continues ? 0 : 1;
  }

  std::string wanted;
  for (const std::string& name : key_names) {
    wanted += fmt::format("{}{}", wanted.empty() ? "" : " and ", excerpt(name));
  }
  throw copse::file_error(fmt::format("{}: no header names {}; the file {}", lines.here().file,
                                      wanted,
                                      first_text.empty() ? "is empty" : "starts " + first_text));
}

/// R's `write.table` starts each row with a name of its own, for which the header has no cell.
/// Between commas, a cell too many is more often a comma in a text, so there the name must be
/// quoted.
bool has_row_names(line_reader lines, csv_splitter& splitter) {
  const std::size_t width = splitter.row().size();
  const std::uint64_t last = lines.here().line + sampled_lines;
  std::set<std::string, std::less<>> seen;
  bool fills_last_column = false;
  for (std::string_view line; lines.here().line < last && lines.next(line);) {
    if (splitter.feed(line) != csv_splitter::state::complete) {
      break;
    }
    const csv_row& row = splitter.row();
    if (!row.is_blank_from(0) &&
        (row.size() != width + 1 || !(splitter.separator() == '\t' || line.starts_with('"')) ||
         !seen.emplace(row[0]).second)) {
      return false;
    }
    fills_last_column = fills_last_column || !row.is_blank_from(width);
  }
  return fills_last_column;
}

}  // namespace

csv_header::csv_header(text_file& file, const std::vector<std::string>& key_names) {
  line_reader lines = file.head(last_header_line + sampled_lines);
  csv_splitter splitter = find_header(lines, key_names);
  file.skip_through(lines.here().line);
  separator = splitter.separator();

  const csv_row& cells = splitter.row();
  for (const std::string& name : key_names) {
    const std::vector<std::size_t> columns = columns_named(cells, name);
    if (columns.size() > 1) {
      lines.here().reject(name, "names more than one column");
    }
    if (trimmed(name).empty() || is_key(columns.front())) {
      lines.here().reject(name, "cannot be a key: each key needs a named column of its own");
    }
    key_columns.push_back(columns.front());
  }
  for (std::size_t column = 0; column < cells.size(); ++column) {
    names.emplace_back(trimmed(cells[column]));
  }

  if (!names.back().empty() && has_row_names(lines, splitter)) {
    write_note(fmt::format("{}: the header is one cell short, so the first column holds row names",
                           file.name()));
    names.emplace(names.begin());
    std::ranges::for_each(key_columns, [](std::size_t& column) { ++column; });
  }
  saved_width = names.size();
  // Spreadsheets save columns that were once in use.
  while (names.back().empty()) {
    names.pop_back();
  }
}

}  // namespace tools

#include "formats/csv_reader.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "formats/ascii.hpp"
#include "reporting/console.hpp"

namespace tools {

namespace {

// Room for any title, yet a misspelt name is refused without reading a large file.
constexpr std::uint64_t last_header_line = 100;

/// The columns of exactly this name or, failing that, of this name in another letter case.
std::vector<std::size_t> columns_named(const text_list& cells, std::string_view name) {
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

bool blank_from(const text_list& cells, std::size_t column) {
  while (column < cells.size() && trimmed(cells[column]).empty()) {
    ++column;
  }
  return column >= cells.size();
}

}  // namespace

/// libcsv, fed a line at a time.
class csv_reader::splitter {
 public:
  enum class state { complete, in_quotes, bad_quote };

  explicit splitter(char separator) {
    csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    // The buffer grows by this step, and the default makes a long cell cost quadratic time.
    csv_set_blk_size(&parser_, std::size_t{1} << 14U);
  }
  splitter(const splitter&) = delete;
  splitter& operator=(const splitter&) = delete;
  ~splitter() { csv_free(&parser_); }

  state feed(std::string_view line) {
    const bool starts_row = std::exchange(state_, state::in_quotes) != state::in_quotes;
    if (starts_row) {
      cells_.clear();
    }
    if (!parse(line) || !parse("\n")) {
      if (csv_error(&parser_) != CSV_EPARSE) {
        throw std::bad_alloc();
      }
      csv_fini(&parser_, nullptr, nullptr, nullptr);
      state_ = state::bad_quote;
      if (starts_row && csv_get_delim(&parser_) == '\t' &&
          line.find('\t') != std::string_view::npos) {
        take_unquoted(line);
      }
    }
    return state_;
  }

  [[nodiscard]] const text_list& cells() const { return cells_; }

 private:
  bool parse(std::string_view text) {
    const auto end_cell = [](void* cell, std::size_t size, void* self) {
      static_cast<splitter*>(self)->cells_.push_back({static_cast<const char*>(cell), size});
    };
    const auto end_row = [](int, void* self) {
      static_cast<splitter*>(self)->state_ = state::complete;
    };
    const auto take = [&](std::string_view part) {
      return csv_parse(&parser_, part.data(), part.size(), end_cell, end_row, this);
    };
    // Only within a cell that has no quotes round it is a quote plain text.
    for (text.remove_prefix(take(text)); text.starts_with('"') && parser_.quoted == 0;
         text.remove_prefix(take(text))) {
      csv_set_opts(&parser_, CSV_REPALL_NL);
      const std::size_t taken = take("\"");
      csv_set_opts(&parser_, CSV_STRICT | CSV_REPALL_NL);
      if (taken == 0) {
        return false;
      }
      text.remove_prefix(1);
    }
    return text.empty();
  }

  /// Most programs that write tabs quote nothing. R quotes all text, but doubles no inner quote.
  void take_unquoted(std::string_view line) {
    cells_.clear();
    for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
      end = std::min(line.find('\t', start), line.size());
      cells_.push_back(unquoted(line.substr(start, end - start)));
    }
    state_ = state::complete;
  }

  csv_parser parser_{};
  text_list cells_;
  state state_ = state::complete;
};

/// Tries every separator on the lines, until a row names all the keys.
class csv_reader::header_search {
 public:
  /// The splitter that finds most cells in such a row, or null.
  std::unique_ptr<splitter>* feed(std::string_view line,
                                  const std::vector<std::string>& key_names) {
    std::unique_ptr<splitter>* best = nullptr;
    continues = false;
    for (auto& candidate : candidates_) {
      const splitter::state state = candidate->feed(line);
      continues = continues || state == splitter::state::in_quotes;
      const text_list& cells = candidate->cells();
      const auto named = [&](const auto& name) { return !columns_named(cells, name).empty(); };
      if (state == splitter::state::complete &&
          std::all_of(key_names.begin(), key_names.end(), named) &&
          (best == nullptr || cells.size() > (*best)->cells().size())) {
        best = &candidate;
      }
    }
    return best;
  }

  /// Whether the last line ended within quotes.
  bool continues = false;

 private:
  std::array<std::unique_ptr<splitter>, 3> candidates_{std::make_unique<splitter>(','),
                                                       std::make_unique<splitter>(';'),
                                                       std::make_unique<splitter>('\t')};
};

csv_reader::csv_reader(const std::string& path, const std::vector<std::string>& key_names)
    : lines_(path) {
  find_header(key_names);
  adopt_header(key_names);
}

csv_reader::~csv_reader() = default;

void csv_reader::find_header(const std::vector<std::string>& key_names) {
  header_search search;
  std::string first_text;
  std::uint64_t titles = 0;
  for (std::string_view line; lines_.here().line < last_header_line && lines_.next(line);) {
    std::unique_ptr<splitter>* const best = search.feed(line, key_names);
    first_line_ = lines_.here().line;
    const bool blank = trimmed(line).empty();
    first_text = first_text.empty() && !blank ? excerpt(line) : first_text;
    // A comment may list the columns above the header.
    if (best != nullptr && !(line.starts_with('#') && next_row_names(key_names))) {
      splitter_ = std::move(*best);
      if (titles != 0) {
        write_note(fmt::format("{}: the header is line {}; the text above it is ignored",
                               here().file, first_line_));
      }
      return;
    }
    titles += blank || search.continues ? 0 : 1;
  }

  std::string wanted;
  for (const std::string& name : key_names) {
    wanted += fmt::format("{}{}", wanted.empty() ? "" : " and ", excerpt(name));
  }
  throw copse::file_error(fmt::format("{}: no header names {}; the file {}", here().file, wanted,
                                      first_text.empty() ? "is empty" : "starts " + first_text));
}

bool csv_reader::next_row_names(const std::vector<std::string>& key_names) {
  for (std::string_view line; lines_.next(line);) {
    if (!trimmed(line).empty()) {
      lines_.unread();
      return header_search().feed(line, key_names) != nullptr;
    }
  }
  return false;
}

void csv_reader::adopt_header(const std::vector<std::string>& key_names) {
  const text_list& cells = splitter_->cells();
  for (const std::string& name : key_names) {
    const std::vector<std::size_t> columns = columns_named(cells, name);
    if (columns.size() > 1) {
      here().reject(name, "names more than one column");
    }
    if (trimmed(name).empty() || is_key(columns.front())) {
      here().reject(name, "cannot be a key: each key needs a named column of its own");
    }
    key_columns_.push_back(columns.front());
  }
  for (std::size_t column = 0; column < cells.size(); ++column) {
    header_.emplace_back(trimmed(cells[column]));
  }
  // Spreadsheets save columns that were once in use.
  while (!header_.empty() && header_.back().empty()) {
    header_.pop_back();
  }
}

bool csv_reader::is_key(std::size_t column) const {
  return std::find(key_columns_.begin(), key_columns_.end(), column) != key_columns_.end();
}

bool csv_reader::read_row() {
  first_line_ = lines_.here().line + 1;
  std::size_t bytes = 0;
  for (std::string_view line; lines_.next(line);) {
    if (bytes + line.size() > longest_line) {
      here().fail(fmt::format("the row is longer than the limit of {} bytes; is a quote left open?",
                              longest_line));
    }
    bytes += line.size() + 1;
    const splitter::state state = splitter_->feed(line);
    if (state == splitter::state::bad_quote) {
      here().fail(
          "the row has a stray or unclosed quote; put a cell that holds a quote in quotes, and "
          "double the inner one");
    }
    if (state == splitter::state::complete) {
      return true;
    }
  }
  if (bytes != 0) {
    here().fail("a quote opens in this row and never closes");
  }
  return false;
}

bool csv_reader::next() {
  const text_list& cells = splitter_->cells();
  while (read_row()) {
    if (blank_from(cells, 0)) {
      continue;
    }
    const auto widths = [&] {
      return fmt::format("the header names {} columns, but the row that starts {} has {}",
                         header_.size(), excerpt(cells[0]), cells.size());
    };
    if (!blank_from(cells, header_.size())) {
      here().fail(widths());
    }
    if (cells.size() < header_.size() && !std::exchange(has_warned_, true)) {
      write_note(fmt::format("warning: {}:{}: {}; short rows get empty cells", here().file,
                             here().line, widths()));
    }
    return true;
  }
  return false;
}

std::string_view csv_reader::cell(std::size_t column) const {
  return column < splitter_->cells().size() ? splitter_->cells()[column] : "";
}

std::string_view csv_reader::key(std::size_t i) const { return trimmed(cell(key_columns_[i])); }

}  // namespace tools

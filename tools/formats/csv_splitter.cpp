#include "formats/csv_splitter.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "input/ascii.hpp"

namespace tools {

namespace {

// Semicolons and tabs too, so that no reader can take them for the separator.
constexpr std::array<bool, 256> quoted_characters = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view(",\"\n;\t")) {
    table[static_cast<unsigned char>(c)] = true;
  }
  return table;
}();

bool is_quoted_character(char c) { return quoted_characters[static_cast<unsigned char>(c)]; }

bool is_padded(std::string_view cell) { return cell.starts_with(' ') || cell.ends_with(' '); }

}  // namespace

bool needs_quotes(std::string_view cell) {
  return is_padded(cell) || std::ranges::any_of(cell, is_quoted_character);
}

bool csv_row::is_blank_from(std::size_t column) const {
  while (column < size() && trimmed((*this)[column]).empty()) {
    ++column;
  }
  return column >= size();
}

void csv_row::push_back(std::string_view cell) {
  char* out = text_.extend(cell.size() + 1);
  bool is_quoted = is_padded(cell);
  for (const char c : cell) {
    *out++ = c;
    is_quoted |= is_quoted_character(c);
  }
  *out = ',';
  ends_.push_back(text_.size() - 1);
  is_plain_ = is_plain_ && !is_quoted;
}

void csv_row::clear() {
  text_.clear();
  ends_.clear();
  is_plain_ = true;
}

csv_splitter::csv_splitter(char separator) : parser_(new csv_parser{}), separator_(separator) {
  csv_init(parser_.get(), CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  // The buffer grows by this step, and the default makes a long cell cost quadratic time.
  csv_set_blk_size(parser_.get(), std::size_t{1} << 14U);
}

void csv_splitter::releaser::operator()(csv_parser* parser) const noexcept {
  csv_free(parser);
  delete parser;
}

csv_splitter::state csv_splitter::feed(std::string_view line) {
  const bool starts_row = std::exchange(state_, state::in_quotes) != state::in_quotes;
  if (starts_row) {
    row_.clear();
  }
  if (!parse({line.data(), line.size() + 1})) {
    if (csv_error(parser_.get()) != CSV_EPARSE) {
      throw std::bad_alloc();
    }
    csv_fini(parser_.get(), nullptr, nullptr, nullptr);
    state_ = state::bad_quote;
    if (starts_row && may_lack_quoting() && line.find(separator_) != std::string_view::npos) {
      take_unquoted(line);
    }
  }
  return state_;
}

bool csv_splitter::parse(std::string_view text) {
  const auto end_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<csv_splitter*>(self)->row_.push_back({static_cast<const char*>(cell), size});
  };
  const auto end_row = [](int, void* self) {
    static_cast<csv_splitter*>(self)->state_ = state::complete;
  };
  const auto take = [&](std::string_view part) {
    return csv_parse(parser_.get(), part.data(), part.size(), end_cell, end_row, this);
  };
  // Only within a cell that has no quotes round it is a quote plain text.
  for (text.remove_prefix(take(text)); text.starts_with('"') && parser_->quoted == 0;
       text.remove_prefix(take(text))) {
    csv_set_opts(parser_.get(), CSV_REPALL_NL);
    const std::size_t taken = take("\"");
    csv_set_opts(parser_.get(), CSV_STRICT | CSV_REPALL_NL);
    if (taken == 0) {
      return false;
    }
    text.remove_prefix(1);
  }
  return text.empty();
}

void csv_splitter::take_unquoted(std::string_view line) {
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  row_.clear();
  for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
    end = std::min(line.find(separator_, start), line.size());
    row_.push_back(unquoted(line.substr(start, end - start)));
  }
  state_ = state::complete;
}

}  // namespace tools

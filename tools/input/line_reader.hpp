#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "input/place.hpp"

namespace tools {

inline constexpr std::size_t longest_line = std::size_t{1} << 20U;

/// The lines of a part of a text file, whose line ends have become LF. A byte-order mark is
/// dropped. A line longer than the limit is a `copse::file_error`.
class line_reader {
 public:
  struct position {
    std::string_view rest;
    /// The number of the line before `rest`.
    std::uint64_t line = 0;
  };

  line_reader(std::string_view file, position start, std::size_t limit, bool ends_file)
      : file_(file), at_(start), limit_(limit), ends_file_(ends_file) {}

  /// Gives false at the end of the part. The LF is not in `line`, but follows it in memory unless
  /// the part was cut within a line.
  bool next(std::string_view& line) {
    if (at_.rest.empty()) {
      return false;
    }
    line = at_.rest.substr(0, at_.rest.find('\n'));
    at_.rest.remove_prefix(std::min(line.size() + 1, at_.rest.size()));
    ++at_.line;
    if (line.size() > limit_) {
      refuse_long_line();
    }
    // On any line, since files that each have a mark get joined with cat.
    if (line.starts_with("\xEF\xBB\xBF")) {
      line.remove_prefix(3);
    }
    return true;
  }
  /// The same, but passes over lines that are blank or start with `#`, and drops what a
  /// spreadsheet puts round a value: spaces, quotes and empty columns.
  bool next_value(std::string_view& line);

  [[nodiscard]] position mark() const { return at_; }
  void rewind(position earlier) { at_ = earlier; }
  [[nodiscard]] std::size_t bytes_left() const { return at_.rest.size(); }
  /// Whether no other part follows.
  [[nodiscard]] bool ends_file() const { return ends_file_; }
  /// The line given last.
  [[nodiscard]] place here() const { return {file_, at_.line}; }

  /// By their kind, a string literal. Only a file's first warning of each kind is shown.
  using warning_list = std::map<std::string_view, std::string>;
  [[nodiscard]] const warning_list& warnings() const { return warnings_; }
  void warn(std::string_view kind, const place& where, std::string_view text);

 private:
  [[noreturn]] void refuse_long_line() const;

  std::string_view file_;
  position at_;
  std::size_t limit_;
  bool ends_file_;
  warning_list warnings_;
};

}  // namespace tools

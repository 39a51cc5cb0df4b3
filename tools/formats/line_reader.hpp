#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/input_file.hpp"
#include "formats/place.hpp"

namespace tools {

inline constexpr std::size_t longest_line = std::size_t{1} << 20U;

/// The lines of a text file. They end in LF, CRLF or CR, or with the file; a byte-order mark is
/// dropped. A line longer than the limit is a `copse::file_error`.
class line_reader {
 public:
  explicit line_reader(const std::string& path, std::size_t limit = longest_line)
      : input_(path), limit_(limit) {}

  /// Gives false at the end of the file. `line` is valid until the next call.
  bool next(std::string_view& line);
  /// The same, but passes over lines that are blank or start with `#`, and drops what a
  /// spreadsheet puts round a value: spaces, quotes and empty columns.
  bool next_value(std::string_view& line);

  /// Has the next call give the last line again.
  void unread();

  /// The line given last.
  [[nodiscard]] place here() const { return {input_.name(), number_}; }

 private:
  bool refill();
  void refuse_binary(std::string_view first_line) const;

  input_file input_;
  std::size_t limit_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t last_start_ = 0;
  std::uint64_t number_ = 0;
  bool after_cr_ = false;
};

}  // namespace tools

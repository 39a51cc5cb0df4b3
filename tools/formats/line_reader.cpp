#include "formats/line_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "formats/ascii.hpp"

namespace tools {

namespace {

/// Such as #N/A, #DIV/0! or #NAME?. Taken for a comment, it would shift every later row.
bool is_spreadsheet_error(std::string_view line) {
  if (!line.starts_with('#')) {
    return false;
  }
  const std::string_view cell = line.substr(0, line.find_first_of(" \t,;"));
  return cell == "#N/A" || (cell.size() > 2 && (cell.ends_with('!') || cell.ends_with('?')) &&
                            to_upper(cell) == cell);
}

struct archive_kind {
  std::string_view name;
  std::string_view magic;
  std::string_view command;
};

constexpr std::array archive_kinds{
    archive_kind{"bzip2", "BZh", "bzip2 -dk"}, archive_kind{"xz", "\xFD\x37zXZ", "xz -dk"},
    archive_kind{"zstd", "\x28\xB5\x2F\xFD", "zstd -d"}, archive_kind{"zip", "PK\3\4", "unzip"}};

}  // namespace

void line_reader::unread() {
  start_ = last_start_;
  after_cr_ = false;
  --number_;
}

bool line_reader::next(std::string_view& line) {
  std::size_t length = 0;
  while (true) {
    if (start_ < buffer_.size() && std::exchange(after_cr_, false) && buffer_[start_] == '\n') {
      ++start_;
    }
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const auto* const stop = std::find_if(rest.begin() + length, rest.end(),
                                          [](char c) { return c == '\n' || c == '\r'; });
    length = static_cast<std::size_t>(stop - rest.begin());
    if (length > limit_) {
      ++number_;
      here().fail(fmt::format("the line is longer than the limit of {} bytes", limit_));
    }
    if (stop != rest.end()) {
      after_cr_ = *stop == '\r';
      break;
    }
    if (!refill()) {
      if (length == 0) {
        return false;
      }
      buffer_ += '\n';
    }
  }

  line = std::string_view(buffer_).substr(start_, length);
  last_start_ = std::exchange(start_, start_ + length + 1);
  if (++number_ == 1) {
    refuse_binary(line);
  }
  // On any line, since files that each have a mark get joined with cat.
  if (line.starts_with("\xEF\xBB\xBF")) {
    line.remove_prefix(3);
  }
  return true;
}

bool line_reader::next_value(std::string_view& line) {
  while (next(line)) {
    line = trimmed(line.substr(0, line.find_last_not_of(" \t,;") + 1));
    if (is_spreadsheet_error(line)) {
      here().reject(line, "is a spreadsheet's error, where a value is expected");
    }
    if (!line.empty() && line.front() != '#') {
      line = unquoted(line);
      return true;
    }
  }
  return false;
}

bool line_reader::refill() {
  constexpr std::size_t chunk = std::size_t{1} << 16U;
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + chunk);
  buffer_.resize(kept + input_.read(&buffer_[kept], chunk));
  return buffer_.size() > kept;
}

void line_reader::refuse_binary(std::string_view first_line) const {
  for (const auto& [name, magic, command] : archive_kinds) {
    // Text could start as bzip2 does, but would not go on with its first block's mark.
    if (first_line.starts_with(magic) && (name != "bzip2" || first_line.find("1AY&SY") == 4)) {
      here().fail(
          fmt::format("the file is binary, packed with {}; unpack it with `{} FILE`, or use gzip",
                      name, command));
    }
  }
  if (first_line.starts_with("\xFF\xFE") || first_line.starts_with("\xFE\xFF")) {
    here().fail("the text is UTF-16; save it as UTF-8");
  }
  if (first_line.find('\0') != std::string_view::npos) {
    here().fail("the file is binary, where text is expected");
  }
}

}  // namespace tools

#include "formats/sequence_reader.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <fmt/core.h>

#include "input/ascii.hpp"

namespace tools {

namespace {

bool starts_record(char c) { return c == '>' || c == '@'; }

/// Qualities may start with > or @ too, but their first line follows one that starts with +.
std::size_t likely_record_start(std::string_view text) {
  for (std::size_t start = after_last_line(text); start != 0;) {
    const std::size_t previous = after_last_line(text.substr(0, start - 1));
    if (start < text.size() && starts_record(text[start]) && text[previous] != '+') {
      return start;
    }
    start = previous;
  }
  return 0;
}

constexpr char as_base(char letter) { return letter == 'U' ? 'T' : letter; }

class record_reader {
 public:
  explicit record_reader(line_reader& lines) : lines_(lines) {
    found_.bases.characters.reserve(lines.bytes_left());
  }

  sequences read_all() && {
    do {
      advance();
    } while (line_.starts_with(';') || line_.starts_with('#'));
    while (!line_.empty()) {
      if (const line_reader::position start = before_line_; !read_record()) {
        lines_.rewind(start);
        found_.bases.characters.resize(found_.bases.offsets[found_.bases.size()]);
        break;
      }
    }
    return std::move(found_);
  }

 private:
  void advance() {
    line_ = {};
    while (line_.empty() && (before_line_ = lines_.mark(), lines_.next(line_))) {
      line_ = trimmed(line_);
    }
  }

  [[nodiscard]] std::size_t bases_so_far() const {
    return found_.bases.characters.size() - found_.bases.offsets[found_.bases.size()];
  }

  /// Gives false if the record goes on in the next block.
  bool read_record() {
    const bool fastq = line_.front() == '@';
    if (!starts_record(line_.front())) {
      lines_.here().reject(line_, "does not start a record: FASTA starts with >, and FASTQ with @");
    }
    const std::string_view header = trimmed(line_.substr(1));
    const std::string_view name(header.begin(), std::ranges::find_if(header, is_space));
    for (advance(); !line_.empty() && (fastq ? line_[0] != '+' : !starts_record(line_[0]));
         advance()) {
      if (fastq || line_.front() != ';') {
        append_bases();
      }
    }
    if (fastq && !skip_qualities(name)) {
      return false;
    }
    found_.names.push_back(name);
    found_.bases.end_text();
    return true;
  }

  void append_bases() {
    buffer<char>& bases = found_.bases.characters;
    const std::string_view line = line_;
    char* const out = bases.extend(line.size());
    // Nearly every line is only letters, and this loop is one that the compiler vectorises.
    std::uint8_t furthest = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const auto capital = static_cast<char>(line[i] & ~0x20);
      furthest = std::max(furthest, static_cast<std::uint8_t>(capital - 'A'));
      out[i] = as_base(capital);
    }
    if (furthest > 'Z' - 'A') {
      bases.resize(bases.size() - line.size());
      for (const char c : line) {
        if (is_letter(c) || c == '-' || c == '.' || c == '*') {
          bases.push_back(as_base(to_upper(c)));
        } else if (!is_space(c)) {
          lines_.here().reject(line, fmt::format("is not a sequence: it has {}", excerpt({&c, 1})));
        }
      }
    }
    if (bases_so_far() > longest_sequence) {
      lines_.here().fail(
          fmt::format("the sequence is longer than the limit of {} bases", longest_sequence));
    }
  }

  bool skip_qualities(std::string_view name) {
    const bool has_plus = !line_.empty();
    const place plus_line = lines_.here();
    // A line of qualities may start with @ or +, so only their number tells where they end.
    std::size_t count = 0;
    for (advance(); count < bases_so_far() && !line_.empty(); advance()) {
      count += line_.size();
    }
    if ((!has_plus || count < bases_so_far()) && !lines_.ends_file()) {
      return false;
    }
    if (!has_plus) {
      plus_line.fail(fmt::format("the file ends before the + line of {}", excerpt(name)));
    }
    if (count != bases_so_far()) {
      plus_line.fail(fmt::format("{} has {} bases, but another number of qualities", excerpt(name),
                                 bases_so_far()));
    }
    return true;
  }

  line_reader& lines_;
  sequences found_;
  /// The first line not yet used; empty at the end of the block.
  std::string_view line_;
  line_reader::position before_line_;
};

}  // namespace

block_rules sequence_rules() { return {.cut = likely_record_start}; }

sequences read_sequences(line_reader& lines) { return record_reader(lines).read_all(); }

}  // namespace tools

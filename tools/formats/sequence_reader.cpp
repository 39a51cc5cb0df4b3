#include "formats/sequence_reader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "formats/ascii.hpp"

namespace tools {

sequence_reader::sequence_reader(const std::string& path) : lines_(path, longest_sequence) {
  do {
    advance();
  } while (line_.starts_with(';') || line_.starts_with('#'));
}

bool sequence_reader::next(sequence& record) {
  if (line_.empty()) {
    return false;
  }
  const bool fastq = line_.front() == '@';
  if (!fastq && line_.front() != '>') {
    lines_.here().reject(line_, "does not start a record: FASTA starts with >, and FASTQ with @");
  }
  const std::string_view header = trimmed(line_.substr(1));
  record.name.assign(header.begin(), std::find_if(header.begin(), header.end(), is_space));
  record.bases.clear();

  for (advance(); !line_.empty() && line_.front() != (fastq ? '+' : '>'); advance()) {
    if (fastq || line_.front() != ';') {
      append_line(record.bases);
    }
  }
  if (fastq) {
    skip_qualities(record);
  }
  return true;
}

void sequence_reader::advance() {
  line_ = {};
  while (line_.empty() && lines_.next(line_)) {
    line_ = trimmed(line_);
  }
}

void sequence_reader::append_line(std::string& bases) const {
  std::size_t size = bases.size();
  bases.resize(size + line_.size());
  char* const out = bases.data();
  for (const char c : line_) {
    if (is_letter(c) || c == '-' || c == '.' || c == '*') {
      out[size++] = to_upper(c) == 'U' ? 'T' : to_upper(c);
    } else if (!is_space(c)) {
      lines_.here().reject(line_, fmt::format("is not a sequence: it has {}", excerpt({&c, 1})));
    }
  }
  bases.resize(size);
  if (size > longest_sequence) {
    lines_.here().fail(
        fmt::format("the sequence is longer than the limit of {} bases", longest_sequence));
  }
}

void sequence_reader::skip_qualities(const sequence& record) {
  if (line_.empty()) {
    lines_.here().fail(fmt::format("the file ends before the + line of {}", excerpt(record.name)));
  }
  // A line of qualities may start with @ or +, so only their number tells where they end.
  const place plus_line = lines_.here();
  std::size_t count = 0;
  for (advance(); count < record.bases.size() && !line_.empty(); advance()) {
    count += line_.size();
  }
  if (count != record.bases.size()) {
    plus_line.fail(fmt::format("{} has {} bases, but another number of qualities",
                               excerpt(record.name), record.bases.size()));
  }
}

}  // namespace tools

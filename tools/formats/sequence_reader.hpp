#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/line_reader.hpp"

namespace tools {

/// Enough for the longest human chromosome, even on one line.
inline constexpr std::size_t longest_sequence = std::size_t{1} << 28U;

struct sequence {
  /// The header's first word.
  std::string name;
  /// In capitals, and with T for RNA's U.
  std::string bases;
};

/// The records of a FASTA or FASTQ file. A malformed one is a `copse::file_error`.
class sequence_reader {
 public:
  explicit sequence_reader(const std::string& path);

  /// Gives false at the end of the file.
  bool next(sequence& record);

 private:
  void advance();
  void append_line(std::string& bases) const;
  void skip_qualities(const sequence& record);

  line_reader lines_;
  /// The first line not yet used; empty at the end of the file.
  std::string_view line_;
};

}  // namespace tools

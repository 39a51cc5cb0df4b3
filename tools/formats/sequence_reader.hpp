#pragma once

#include <cstddef>

#include "input/line_reader.hpp"
#include "parallel/block_flow.hpp"
#include "parallel/text_list.hpp"

namespace tools {

/// Enough for the longest human chromosome, even on one line.
inline constexpr std::size_t longest_sequence = std::size_t{1} << 28U;

/// Records of FASTA or FASTQ.
struct sequences {
  /// The first word of each header.
  text_list names;
  /// In capitals, and with T for RNA's U.
  text_list bases;
};

/// Rules that cut only before a line that starts with > or @.
block_rules sequence_rules();

/// The whole records in a block. A malformed one is a `copse::file_error`.
sequences read_sequences(line_reader& lines);

}  // namespace tools

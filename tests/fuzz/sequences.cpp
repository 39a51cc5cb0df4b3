// FASTA and FASTQ.

#include <string>

#include "any_blocks.hpp"
#include "formats/sequence_reader.hpp"

namespace {

std::string as_fasta(const std::string& path, std::size_t block_bytes) {
  tools::text_file file(path, tools::longest_sequence);
  return parsed_text(file, tools::sequence_rules(), block_bytes, [](tools::line_reader& lines) {
    const tools::sequences records = tools::read_sequences(lines);
    std::string fasta;
    for (std::size_t i = 0; i < records.names.size(); ++i) {
      expect(records.names[i].find_first_of("\t\r\n") == std::string::npos, "a name is one cell");
      fasta.append(">").append(records.names[i]).append("\n").append(records.bases[i]) += '\n';
    }
    return fasta;
  });
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string fasta = read_in_any_blocks(input, as_fasta);
  // The reader takes a zero in the first line for a binary file.
  expect(as_fasta(as_file("\n" + fasta), fasta.size() + 2) == fasta,
         "records survive being written and read");
}
